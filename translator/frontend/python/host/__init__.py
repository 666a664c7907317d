"""What the code around the kernels tells us: imports, constants, decorators and signatures."""
