"""NNUE, the efficiently updatable neural network (Nasu, 2018): Kodachi's architecture, and all of YaneuraOu's.

`features.pxd` says which features a position has, and `_feature_transformer.pxd` keeps their accumulators. From those,
`network.pyx` makes a score for Kodachi's architecture, and `layered_network.pyx` for YaneuraOu's, whose parts
`architectures.py` lists. `kernels.h` does the arithmetic.
"""
