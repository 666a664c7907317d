from translator.ir import abi
from translator.ir.symbols import Function, Global, Variable
from translator.ir.types import FLOAT32, INT32, ArrayType, External, PointerType

IMAGE = ArrayType(FLOAT32, 2)


def test_an_array_is_a_pointer_and_then_its_lengths():
    assert abi.flat_types(IMAGE) == [PointerType(FLOAT32), INT32, INT32]
    assert abi.flat_positions([INT32, IMAGE, FLOAT32]) == [0, 1, 4, 5]


def test_hand_written_cuda_takes_no_lengths():
    parameters = [Variable("image", IMAGE), Variable("radius", INT32)]
    assert abi.passed_types(Function("Blur", parameters)) == [IMAGE, INT32]
    assert abi.passed_types(Function("Blur", parameters, external=External("Blur"))) == [PointerType(FLOAT32), INT32]


def test_only_an_array_bound_at_run_time_has_length_symbols():
    assert abi.bound_length_names(Global("table", IMAGE, None), "table_") == ["table_Len0", "table_Len1"]
    assert abi.bound_length_names(Global("table", IMAGE, (2, 3)), "table") == []
    assert abi.bound_length_names(Global("scale", FLOAT32, ()), "scale") == []
