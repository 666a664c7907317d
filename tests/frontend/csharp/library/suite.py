"""Turns a list of C# expressions into a kernel that evaluates each of them on many inputs."""

import itertools
import random
import zlib
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

RECORDING = Path(__file__).with_name("recorded.npz")
DTYPES = {
    "sbyte": np.int8,
    "byte": np.uint8,
    "short": np.int16,
    "ushort": np.uint16,
    "int": np.int32,
    "uint": np.uint32,
    "long": np.int64,
    "ulong": np.uint64,
    "float": np.float32,
    "double": np.float64,
    "char": np.uint16,
}
_NAMESPACES = (
    "System System.Buffers.Binary System.Collections.Generic System.Linq System.Numerics System.Threading"
    " System.Runtime.CompilerServices Cudafy Cudafy.Types"
)
_CUDAFY_EXTENSIONS = "Cudafy.Atomics Cudafy.IntegerIntrinsics Cudafy.SIMDFunctions Cudafy.WarpShuffleFunctions"
_BLOCK = 32


@dataclass
class Suite:
    """One kernel. Thread `i` runs `setup` on row `i` of `v`, and then each probe.

    A probe is an expression, after any statements that it needs. Those of `close` may differ from .NET in
    their last digits; those of `exact` may not.
    """

    name: str
    element: str
    inputs: np.ndarray
    setup: str
    exact: list[str]
    close: list[str] = field(default_factory=list)
    result: str = "double"
    helpers: str = ""

    @property
    def probes(self):
        return [*self.exact, *self.close]

    def source(self):
        lines = []
        for row, probe in enumerate(self.probes):
            statements, separator, value = probe.rpartition(";")
            lines.append(f"{{ {statements}{separator} o[{row}, i] = ({self.result})({value.strip()}); }}")
        body = "\n        ".join(lines)
        return f"""
public static class {self.name}Probes
{{
    [Cudafy]
    public static void {self.name}(GThread thread, {self.element}[,] v, {self.result}[,] o)
    {{
        int i = thread.blockIdx.x * thread.blockDim.x + thread.threadIdx.x;
        if (i >= v.GetLength(0))
            return;
        {self.setup}
        {body}
    }}
    {self.helpers}
}}
"""

    def digest(self):
        """Changes when a recording of this suite goes out of date."""
        return zlib.crc32(repr((self.probes, self.setup, self.helpers, self.inputs.tolist())).encode())

    def run(self, module):
        """One row of results for each probe."""
        results = np.zeros((len(self.probes), len(self.inputs)), DTYPES[self.result])
        module[self.name][-(-len(self.inputs) // _BLOCK), _BLOCK](self.inputs.copy(), results)
        return results


def write_source(suites, folder):
    usings = "".join(f"using {name};\n" for name in f"{_NAMESPACES} {_CUDAFY_EXTENSIONS}".split())
    path = Path(folder) / "Probes.cs"
    path.write_text(usings + "".join(suite.source() for suite in suites), encoding="utf-8")
    return path


def each(template, names):
    """The template for each of the space-separated names, which stand in for `#`."""
    return [template.replace("#", name) for name in names.split()]


def truths(probes):
    return [f"{probe} ? 1 : 0" for probe in probes]


def draws(values, rows, columns, seed=1):
    """A table of values picked at random, the same under every version of Python."""
    generator = random.Random(seed)
    return [[values[int(generator.random() * len(values))] for _ in range(columns)] for _ in range(rows)]


def triples(element, edges, others):
    """Every pair of the edges, and then each of the others, filled out to three columns at random."""
    rows = [*itertools.product(edges, repeat=2), *((value,) for value in others)]
    filling = draws([*edges, *others], len(rows), 3)
    return np.array([[*row, *rest][:3] for row, rest in zip(rows, filling, strict=True)], DTYPES[element])
