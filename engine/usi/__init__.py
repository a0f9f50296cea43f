"""The USI protocol: a thin client of the Engine. `loop.py` is the place to start reading."""
