"""The C# front end, which turns source files into typed IR. Start reading at frontend.py.

project.py finds the files, syntax/ parses them, catalog.py and resolver.py look names up, and check/ checks each method
that a kernel reaches and emits its IR. "The library" is the C# code in library/, which stands in for CUDAfy and .NET on
the GPU. "Device code" is what kernels reach, and "host code" is the rest of the input.
"""
