from translator.ir.symbols import Function
from translator.ir.types import External
from translator.passes.polish import polish
from translator.passes.reuse_variables import reuse_variables


def test_a_function_with_no_body_gets_none():
    function = Function("theirs", [], external=External("theirs"))
    reuse_variables([function])
    assert function.body is None
    polish([function])
    assert function.body is None
