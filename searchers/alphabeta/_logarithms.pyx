"""Fills the table of _logarithms.pxd."""

from libc.math cimport log

for _n in range(1, MAX_MOVES):
    logarithms[_n] = <int>(32 * log(_n))
