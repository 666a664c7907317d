"""The diagnostics of the CUDA printer."""

from translator.support.diagnostics import Code


class CudaCode(Code):
    ADDRESS_OF_ARRAY = "E0601"
    """A pointer to an array variable or field. The .cu holds these as a pointer and separate lengths, which
    have no one address. Pass the array with `ref` instead."""
    MISALIGNED_REFERENCE = "E0603"
    """A reference or a pointer to a field of a packed struct, which may lie at an address that a GPU cannot
    load its type from. Copy the field to a local, work on that, and copy it back."""
    TOO_MUCH_TO_PRINT = "E0604"
    """One call prints more than 32 values. CUDA's `printf` would print the rest as garbage."""
    CONSTANT_IN_SEVERAL_FILES = "W0605"
    """With one .cu for each class, several files use the same constant memory. They share it only if they are compiled
    with `-rdc=true`. Otherwise `cudaMemcpyToSymbol` sets one file's copy. Call the generated setter, which sets
    them all."""
    SYMBOL_RENAMED = "N0602"
    """A kernel or a piece of constant memory has a name that C++, CUDA or their headers use, or one that is not
    ASCII, so its symbol in the .cu differs. Python and C# hosts still use the name in the source."""
