"""Short ways to translate and to run a few lines of Python."""

from textwrap import dedent, indent

import numpy as np
import pytest

import translator

IMPORTS = "import math\nimport numpy as np\nfrom numba import cuda, float32, float64, int32, int64, uint8, uint32\n"
FIRST_LINE = IMPORTS.count("\n") + 1


def kernel_source(body, signature="float64[:]", parameters="out", before=""):
    """A module whose kernel is `k`."""
    decorator = f'@cuda.jit("{signature}")' if signature else "@cuda.jit"
    return f"{IMPORTS}{dedent(before)}\n{decorator}\ndef k({parameters}):\n{indent(dedent(body).strip(), '    ')}\n"


def outputs(module, count=1):
    out = np.zeros(count)
    module.k[1, 1](out)
    return out.tolist()


def errors_of(translate, source, **options):
    with pytest.raises(translator.TranslationError) as caught:
        translate(source, "kernels.py", **options)
    return [diagnostic for diagnostic in caught.value.diagnostics if diagnostic.is_error]


def body_of(cuda):
    """The lines of the kernel `k`, without their indentation."""
    body = cuda.partition(" void k(")[2].partition("\n{\n")[2].partition("\n}\n")[0]
    return [line.strip() for line in body.splitlines()]
