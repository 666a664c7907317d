"""`cs2cu verify`: checks that compiled kernels compute what their source does.

`verifier.py` drives it. Each kernel's inputs come from a case file (`cases.py`) or are inferred (`infer/`). They run
first on the reference interpreter and then compiled, and `comparison.py` compares the results. Without a case
file, `slips/` also looks for wrong indices that cause no fault.
"""
