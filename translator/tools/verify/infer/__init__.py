"""Finds inputs for a kernel that has no case file.

`dependence.py` traces values back to the inputs, and `guards.py` finds the bounds that indices are tested against.
From those, `hints.py` reads the sizes and the launch that the kernel expects, and `guess.py` makes a case.
`search.py` runs that case on the interpreter and, after each fault, tries the changes that `repairs.py` proposes.
"""
