"""The desktop renderer, in numba. `renderer.py` runs the stages: `geometry`, `tiles`, `sampling`, `shading`."""
