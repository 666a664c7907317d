import pytest

from translator.ir import build
from translator.ir import nodes as ir
from translator.ir.symbols import Function, Module, Variable
from translator.ir.types import FLOAT32, INT8, INT32
from translator.ir.validate import InvalidIR, validate

X = Variable("x", INT32)
ONE = build.literal(1)


@pytest.mark.parametrize(
    ("statements", "problem"),
    [
        ([ir.Block((ir.Declare(X, ONE),)), build.assign(build.name(X), ONE)], "uses `x` outside its scope"),
        ([ir.Goto(ir.Target("away"))], "uses `away` outside its scope"),
        ([ir.Declare(X, build.literal(1, FLOAT32))], "Declare"),
        ([ir.Evaluate(build.binary(ir.Op.ADD, ONE, build.literal(1, FLOAT32)))], "Binary"),
        ([ir.Evaluate(ir.Convert(INT8, build.literal(1, FLOAT32)))], "Convert"),
        ([build.assign(ONE, ONE)], "Assign"),
        ([ir.If(ONE, ir.Block(()))], "If"),
        ([ir.Return(ONE)], "Return"),
    ],
)
def test_a_broken_rule_is_named(statements, problem):
    with pytest.raises(InvalidIR, match=problem):
        validate(Module([Function("kernel", [], body=ir.Block(tuple(statements)), is_kernel=True)]))
