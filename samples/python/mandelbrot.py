from numba import cuda

MAX_STEPS = 255


@cuda.jit(device=True)
def escape_time(c):
    """How many steps of z = z * z + c stay within the circle of radius 2."""
    z = 0j
    for step in range(MAX_STEPS):
        z = z * z + c
        if z.real * z.real + z.imag * z.imag > 4:
            return step
    return MAX_STEPS


@cuda.jit("void(uint8[:, :])")
def mandelbrot(image):
    """Draws the set from -2 - 1.5j to 1 + 1.5j."""
    x, y = cuda.grid(2)
    height, width = image.shape
    if x < width and y < height:
        image[y, x] = escape_time(complex(3 * x / width - 2, 3 * y / height - 1.5))
