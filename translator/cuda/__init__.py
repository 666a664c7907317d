"""The back end: IR to CUDA C++ that reads as if written by hand. `emit.py` is the way in."""
