"""The front end for Numba-style Python: source text in, typed IR out. It never imports or runs the file.

`syntax/` parses the text, `host/` works out the imports and constants around the kernels, and `lowering/` infers
types and builds the IR. `library/` holds device functions that are themselves written in Python.
"""
