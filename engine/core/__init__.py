"""The Engine: options, threads, time management and levels. It knows no protocol.

A `go` runs through `usi/loop.py`, `core/engine.py`, `core/threads.py` and `searchers/contract.py`.
"""
