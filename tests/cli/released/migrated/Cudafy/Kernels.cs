// Written by cs2cu migrate: the program's kernels, their launch plans and its constant memory.
using System;

