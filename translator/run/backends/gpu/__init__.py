"""The `gpu` back end: NVRTC compiles the .cu, and CuPy loads and launches it."""
