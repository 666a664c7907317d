"""Diagnostics of the .NET reference."""

from enum import StrEnum


class DotnetCode(StrEnum):
    COMPILE_ERROR = "E0801"
    """The .NET SDK's compiler refuses a kernel, or something that the kernel reaches."""
    EXCEPTION = "E0802"
    """A kernel threw an exception when .NET ran it."""
