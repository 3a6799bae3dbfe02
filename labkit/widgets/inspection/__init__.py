"""Views of what a chip function does: its instructions, and its steps."""
