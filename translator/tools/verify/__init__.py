"""Showing that compiled kernels compute what their source does: case files, input inference and comparison."""
