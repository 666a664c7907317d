"""Finds slips: wrong indices that cause no fault on inferred inputs, but leave the code at odds with itself.

`components.py` and `slots.py` look at the parts of a record, `neighbours.py` and `windows.py` at stencils, `repeats.py`
at elements that are read twice, and `loops.py` at loops whose work is lost. `rows.py` finds an index that leaves its
row. A slip is never certain, so it makes a kernel `not verified`, and only if it has no case file. A pattern that
correct kernels have too gives only a warning.
"""
