"""Diagnostics about the input as a whole."""

from translator.support.diagnostics import Code


class ProgramCode(Code):
    NO_KERNELS = "E0050"
    """The input holds no kernel."""
    UNKNOWN_CHOICE = "E0051"
    """No kernel has the name, or belongs to the class, that was asked for."""
    KERNEL_RENAMED = "N0052"
    """Several kernels have one name, so each gets a longer one."""
    LAUNCH_HIDDEN = "W0053"
    """In .NET, a launch by this kernel's name would call a method of `object`, such as `Equals`, and launch nothing."""
    BAD_WINNERS = "E0060"
    """`cs2cu tune` will not replace a `.tune.json` file that is damaged, newer, or not its own."""
    WINNERS_IGNORED = "W0061"
    """A `.tune.json` file is damaged, newer, or not from `cs2cu tune`. It is not used."""
    WINNER_STALE = "W0062"
    """A kernel, or the optimiser, has changed since `cs2cu tune` timed it. Its entry is not used."""
