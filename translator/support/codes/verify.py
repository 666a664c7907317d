"""What `verify` reports, beside the faults that the reference interpreter finds."""

from translator.support.diagnostics import Code


class VerifyCode(Code):
    BAD_CASE = "E0750"
    """A case file is malformed, or does not fit its kernel."""
    MISMATCH = "E0751"
    """The compiled kernel and the reference give different results."""
    UNEXPECTED = "E0752"
    """A result differs from the `expect` of a case file."""
    NO_SAFE_INPUT = "E0753"
    """No input was found on which the kernel runs without a fault. It needs a case file."""
    NOTHING_COMPARED = "E0754"
    """The kernel changed nothing that can be compared, so its runs show nothing."""
    RUN_FAILED = "E0755"
    """A back end could not build or run the kernel."""
    FUSING = "W0756"
    """The results are right with `--strict-float`, but fused multiply-add changes some of them noticeably."""
    ORDER_DEPENDENT = "W0757"
    """An array's contents depend on the order of atomic operations, so it was not compared."""
    ASSUMPTION = "W0758"
    """The kernel faults on some inferred inputs, and was verified only on those that suit it."""
    ONE_ROUND = "W0759"
    """No inferred input took a loop through a second round, so a fault that needs one would go unseen."""
    SLIP = "E0760"
    """The kernel runs without a fault, but an index is at odds with the code around it. A case file overrules this."""
