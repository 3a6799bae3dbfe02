"""From an app and a board to a C project and its image."""
