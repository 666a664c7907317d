"""cs2cu: CUDAfy-style C# and Numba-style Python to CUDA C++."""
