"""Finds inputs for a kernel that has no case file.

`dependence.py` says where values come from, and `hints.py` reads sizes and launch shapes off that. `guess.py`
makes a case of them, and `search.py` mends it by the interpreter's faults, as far as `repairs.py` allows.
"""
