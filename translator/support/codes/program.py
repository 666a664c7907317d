"""Diagnostics about the input as a whole."""

from translator.support.diagnostics import Code


class ProgramCode(Code):
    NO_KERNELS = "E0050"
    """The input holds no kernel."""
    UNKNOWN_CHOICE = "E0051"
    """No kernel has the name, or belongs to the class, that was asked for."""
    KERNEL_RENAMED = "N0052"
    """Several kernels have one name, so each gets a longer one."""
