"""Type-checks the bodies of methods and lowers them to IR in the same walk, with one kind of construct to a file.

functions.py is the entry. Most functions take a Context (context.py) and a syntax node, and return a Value (values.py).
The modules import each other because expressions nest.
"""
