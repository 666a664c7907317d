"""Turns the IR into CUDA C++ that reads as if written by hand.

`emit.py` is the entry point. It runs `lower/`, which rewrites each function until C++ can express every node, and
then the printers in this folder, which choose names, casts, parentheses and line breaks.
"""
