"""Stands in for `numba.cuda.args`."""

from translator.run.arguments.hints import ArgHint, In, InOut, Out, wrap_arg

__all__ = ["ArgHint", "In", "InOut", "Out", "wrap_arg"]
