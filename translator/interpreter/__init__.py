"""The reference interpreter: runs a kernel's IR with NumPy, and reports bugs such as races and bad indices.

A launch runs in *batches* of whole thread blocks. The threads of a batch that are at the same point of the code are
called *lanes*, and run together: `a[i] + 1` is one NumPy gather and one NumPy addition for all of them.

Each function is compiled once into Python closures (`expressions.py`), which `lowering.py` groups in basic blocks and
`flow.py` runs. A closure takes the lanes that run it, and returns a value for each (`values.py`).
"""
