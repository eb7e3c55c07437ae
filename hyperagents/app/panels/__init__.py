"""The parts of the page, as Solara components."""
