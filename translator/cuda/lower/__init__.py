"""Rewrites copies of the functions until C++ can spell each node directly, with the same meaning.

Lowered functions are made of the IR's nodes, with these differences:

- An array variable, field or global is a pointer, with separate int32 lengths. An Element indexes a pointer.
  Only a result or an element of a jagged array still has an ArrayType, and that is a small struct.
- An Allocate is only ever the value of a Declare, which defines a C array. It has several extents only if its
  Elements have as many indices. Elements past its `values` are zeros; with no values, none is set.
- There is no Sequence, Extent, View or DataPointer, and operands may be evaluated in any order.
- Shift counts are in range, and a signed shift or a conversion from a float is plain C++ unless it `wraps`.
- No statement is unreachable, and no jump passes an initialisation.
"""
