"""The front end for Numba-style Python: text to typed IR. A file is read, and never imported or run."""
