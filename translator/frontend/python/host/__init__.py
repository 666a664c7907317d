"""Reads the host code, which is everything outside the kernels, for imports, constants and decorators."""
