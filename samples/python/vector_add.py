from numba import cuda, float32


@cuda.jit
def vector_add(a: float32[:], b: float32[:], c: float32[:]):
    """Adds two vectors."""
    i = cuda.grid(1)
    if i < c.size:
        c[i] = a[i] + b[i]


if __name__ == "__main__":
    import numpy as np

    a = np.arange(1000, dtype=np.float32)
    c = np.empty_like(a)
    vector_add[4, 256](a, 2 * a, c)
    print(c[:5])
