"""Diagnostics of the .NET reference."""

from translator.support.diagnostics import Code


class DotnetCode(Code):
    COMPILE_ERROR = "E0801"
    """The .NET SDK's compiler refuses a kernel, or something that the kernel reaches."""
    EXCEPTION = "E0802"
    """A kernel threw an exception when .NET ran it."""
