"""The intermediate representation (IR): a typed tree that the front ends produce and the later stages read.

Start with `types.py`, `symbols.py` and `nodes.py`. This package imports no other part of the translator.
"""
