"""Passes values that a kernel holds as integer codes, such as bfloat16 and datetime64 (`StructType.encodes`)."""

import sys
from typing import Any

import numpy as np

from translator.ir.types import StructType
from translator.run.arguments import tensors
from translator.run.arguments.arrays import check_usable, naming_export_failures
from translator.run.arguments.device_arrays import DeviceArray
from translator.run.arguments.dtypes import dtype_of
from translator.run.arguments.resident import storage_of
from translator.run.arguments.scalars import mismatch


def codes_of(struct: StructType, value: Any, name: str) -> Any:
    """The same memory as integers, which every library can export. `value` is an array or one of NumPy's numbers."""
    value = storage_of(value)
    check_usable(value, name)
    typed = value.owner if isinstance(value, DeviceArray) else value
    # Other libraries' dtypes print as `torch.bfloat16`. `verify` makes arrays of the struct itself.
    if str(getattr(typed, "dtype", "")).rpartition(".")[2] not in (struct.encodes, str(dtype_of(struct))):
        raise mismatch(name, f"of {struct.encodes}", value)
    code = repr(struct.fields[0].type)
    if isinstance(value, DeviceArray):
        return value._replace(dtype=np.dtype(code))
    with naming_export_failures(name):
        return value.view(getattr(sys.modules["torch"], code) if tensors.is_tensor(value) else code)
