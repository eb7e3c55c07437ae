"""The scenario files that come with the package."""

from pathlib import Path

from hyperagents.core.parameters import show, suggest

_PACKAGE = Path(__file__).parents[2]
# A wheel has the folder inside the package, and a checkout has it beside.
FOLDER = next(
    path for path in (_PACKAGE / "scenarios", _PACKAGE.parent / "scenarios") if path.exists()
)


def shipped_scenarios() -> dict[str, Path]:
    return {path.stem: path for path in sorted(FOLDER.glob("*.toml"))}


def find_scenario(name: str | Path) -> Path:
    """The file at that path, or else the shipped scenario of that name."""
    path, shipped = Path(name), shipped_scenarios()
    if path.is_file():
        return path
    if (stem := str(name).removesuffix(".toml")) in shipped:
        return shipped[stem]
    raise ValueError(
        f"{show(str(name))} is neither a file nor a shipped scenario. {suggest(path.stem, shipped)}"
    )
