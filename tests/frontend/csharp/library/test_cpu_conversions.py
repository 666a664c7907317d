"""The cpu back end converts floats to integers as the hardware does. On a GPU, this checks the expectation."""

import math

import numpy as np

VALUES = [0.5, 1.5, -2.5, -0.7, 2.0**31, -(2.0**31) - 256, 2.0**32, 2.0**63, 2.0**64, -1e30, math.nan]
ROUNDINGS = {"rz": math.trunc, "rn": round, "rd": math.floor, "ru": math.ceil}
INTEGERS = {"int": np.int32, "uint": np.uint32, "ll": np.int64, "ull": np.uint64}
CONVERSIONS = [(real, integer, way) for real in ("float", "double") for integer in INTEGERS for way in ROUNDINGS]


def converted(value, real, integer, way):
    info = np.iinfo(INTEGERS[integer])
    if math.isnan(value):
        return 0 if (real, info.bits) == ("float", 32) else info.min or 1 << info.bits - 1
    return max(info.min, min(info.max, ROUNDINGS[way](value)))


def test_conversions_saturate(load_source, compiled_backend):
    lines = "".join(
        f'GThread.InsertCode("o[{row} * xLen0 + threadIdx.x] = __{real}2{integer}_{way}(({real})x[threadIdx.x]);");\n'
        for row, (real, integer, way) in enumerate(CONVERSIONS)
    )
    source = f"using Cudafy; class K {{ [Cudafy] static void Run(double[] x, ulong[] o) {{ {lines} }} }}"
    results = np.zeros(len(CONVERSIONS) * len(VALUES), np.uint64)
    load_source(source, compiled_backend)["Run"][1, len(VALUES)](np.array(VALUES), results)
    assert results.tolist() == [converted(value, *how) % 2**64 for how in CONVERSIONS for value in VALUES]
