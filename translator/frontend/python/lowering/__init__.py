"""Syntax trees of device code to IR, with the types and the arithmetic of compiled Numba."""
