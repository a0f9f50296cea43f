"""NNUE, the efficiently updatable neural network (Nasu, 2018): Kodachi's architecture, and YaneuraOu's HalfKP and K-P.

`features.pxd` says which features a position has, `_feature_transformer.pxd` keeps their accumulators, `network.pyx`
turns those into a score, and `kernels.h` does the arithmetic.
"""
