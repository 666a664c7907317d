"""Diagnostics of `cs2cu migrate`."""

from translator.support.diagnostics import Code


class MigrateCode(Code):
    NOT_ONE_PROJECT = "E0810"
    """The input is not C#, or is a folder that holds several programs."""
    NO_PTX = "E0811"
    """A kernel translates, but cannot be made into PTX that the driver alone can run."""
    UNCOVERED_CALL = "W0812"
    """The program uses a part of CUDAfy that cs2cu does not provide, such as the sparse wrappers."""
    OUTSIDE_REFERENCE = "W0813"
    """The program uses a library that is part of neither .NET nor CUDAfy."""
    WINDOWS_ONLY = "W0814"
    """The program uses a part of .NET that exists only on Windows."""
    OPENCL = "N0815"
    """The program names the OpenCL target. It gets CUDA."""
    LEFT_OUT = "N0816"
    """A file needs something that is missing and nothing else needs the file, so the project leaves it out."""
    DROPPED_FROM_DOTNET = "W0817"
    """The program uses a part of the .NET Framework that still compiles, but now throws."""
    DOES_NOT_COMPILE = "W0818"
    """The C# compiler rejects the program's host code on today's .NET."""
    BUILD_STEP = "W0819"
    """The old project ran a command or copied files during its build, and the new one does not."""
