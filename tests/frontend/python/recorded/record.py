"""Writes what Numba computes for kernels.py into results.json. Needs a GPU.

python -m tests.frontend.python.recorded.record
"""

import json
import re
import runpy
import sys
from pathlib import Path

import numpy as np

KERNELS = Path(__file__).with_name("kernels.py")
RESULTS = Path(__file__).with_name("results.json")
NAMES = re.findall(r"^@cuda.jit\ndef (\w+)", KERNELS.read_text(encoding="utf-8"), re.MULTILINE)
SIGNATURE = "int32[:], float32[:], int64[:, :], float64[:, :]"


def outputs_of(kernel):
    k = [-(2**31), 2**31 - 1, 0, 1, -1, 64, 69, -7, 7, 1000, -1000, 255, 65536, 33, 3, -2]
    k += [2, 2, -3, 5, 0, 4, 9, -8, 6, 1, -2, 3, 7, -5, 0, -1]
    x = [np.nan, np.inf, -np.inf, 0.0, -0.0, 0.5, 1.5, 2.5, -2.6, 0.1, 0.3, 7.5, -7.5, 100.25, 3.3, -1e-3]
    x += [step * 1.7 - 11 for step in range(16)]
    ints, floats = np.zeros((32, 8), np.int64), np.zeros((32, 8))
    kernel[1, 32](np.array(k, np.int32), np.array(x, np.float32), ints, floats)
    return ints, floats


def main(destination=RESULTS):
    # numba-cuda 0.30 needs a name that NumPy 2.5 dropped.
    np.row_stack = np.vstack
    kernels = runpy.run_path(str(KERNELS))
    lines = [f'"{name}": {json.dumps([out.ravel().tolist() for out in outputs_of(kernels[name])])}' for name in NAMES]
    Path(destination).write_text("{\n" + ",\n".join(lines).replace(" ", "") + "\n}\n", encoding="utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
