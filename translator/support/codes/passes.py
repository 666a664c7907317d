"""The diagnostics of the analyses and of the optimiser."""

from translator.support.diagnostics import Code


class PassCode(Code):
    OUTLIVES_CALL = "E0501"
    """An array or object made in device code is returned, or stored where it outlives the call."""
    REUSED_IN_LOOP = "E0502"
    """A loop makes an array or object while the one from an earlier round is still in use."""
    WRITES_CONSTANT = "E0503"
    """A write may reach constant memory, a static table or a string."""
    PRIVATE_ATOMIC = "E0504"
    """An atomic operation is done on a local variable or a local array, which stops a GPU."""
    TOO_MUCH_SHARED = "W0505"
    """The shared arrays of a function take more than the 48 KB that CUDA allows a block."""
    CANNOT_SPLIT = "E0510"
    """An array of a struct named by `--soa` is used in a way that needs whole structs in memory."""
    NO_SUCH_STRUCT = "E0511"
    """No kernel takes an array of the struct that `--soa` names."""
    DOUBLE_PRECISION = "W0520"
    """A kernel on single-precision data computes in double precision. Given by `--explain`."""
    UNCOALESCED = "W0521"
    """Neighbouring threads touch memory that lies far apart. Given by `--explain`."""
    REWRITE_APPLIED = "N0530"
    """What the optimiser did to a kernel. Given by `--explain`."""
    REWRITE_SKIPPED = "N0531"
    """Why the optimiser left a rewrite out. Given by `--explain`."""
