"""Translates *live* functions: those of a running program, whose globals, closures and helpers need no guessing.

`sources.py` finds a function's text, `functions.py` reads its `jit` options, `libraries.py` recognises the objects of
NumPy and Numba, and `host.py` answers the lowering's questions about names.
`overloads.py` follows `@overload`, `captures.py` passes on the device arrays that a kernel names, and
 `frontend.py` puts them together.
"""
