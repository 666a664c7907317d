"""Finds inputs for a kernel that has no case file.

`dependence.py` traces values back to the inputs, and `guards.py` finds the bounds that indices are tested against.
`lengths.py` reads indices as polynomials, and `counts.py` the range of each counting loop.
From those, `hints.py` reads the sizes and the launch that the kernel expects, and `guess.py` makes a case.
`search.py` runs that case on the interpreter. After each fault, `diagnosis.py` says what it depends on, and the
search tries the changes that `repairs.py` proposes.
`races.py` and `control.py` help to decide whether a fault that stays may be due to the guessed data.
It then adds inputs that repeat each loop (`rounds.py`), and looks for bugs that generous arrays would hide
(`off_by_one.py`, `unguarded.py`), or that only small sizes or extreme data show (`edges.py`,
`edge_checks.py`, `constant.py`). `large.py` finds inputs for the tuned variants.
"""
