"""Finds slips: wrong indices that cause no fault on inferred inputs, but leave the code at odds with itself.

`components.py` looks at the parts of a record, `neighbours.py` at stencils and `loops.py` at loops whose work is lost.
A slip is never certain, so it makes a kernel `not verified`, and only if it has no case file. An index that
is merely unusual, such as a column that is left out, is no slip.
"""
