"""Lowers the syntax trees of device code to IR, with the types and the arithmetic of compiled Numba.

`compiler.py` is the entry point, `frame.py` explains type inference, and `values.py` says what expressions become.
"""
