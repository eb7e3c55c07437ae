"""What is shown of a moment: its picture, charts, cards and story. Nothing here paints."""
