"""The reference interpreter: runs the IR with NumPy, many threads at once, and reports the kernel's own bugs.

Each function is turned once into closures (`expressions.py`, `places.py`) joined in basic blocks (`flow.py`).
A closure takes the lanes, that is the threads, that run it together, and yields one value for each.
"""
