import pytest

from translator.ir import plan
from translator.ir.plan import Apply, TermOp, Variant
from translator.ir.symbols import Function, Variable
from translator.ir.types import FLOAT32, INT32, UINT8, ArrayType
from translator.run.backends.plans import planner

PARAMETERS = [Variable("a", ArrayType(FLOAT32, 2)), Variable("n", INT32), Variable("b", ArrayType(UINT8))]
KERNEL = Function("Kernel", PARAMETERS, is_kernel=True)
GRID, BLOCK = (5, 6, 7), (2, 3, 4)


def choose(variants, a=1000, n=9, b=2000):
    """`a` has 24 bytes and `b` has 10."""
    return planner(KERNEL, variants, 132)(GRID, BLOCK, [a, 2, 3, n, b, 10])


@pytest.mark.parametrize(("b", "is_disjoint"), [(990, True), (991, False), (1023, False), (1024, True)])
def test_disjoint(b, is_disjoint):
    assert choose([Variant(KERNEL, (plan.Disjoint(0, 2),))], b=b) == (int(is_disjoint), GRID, BLOCK, ())


def test_the_first_variant_whose_conditions_hold_runs():
    is_small = plan.Holds(Apply(TermOp.LESS_EQUAL, plan.Argument(1), 8))
    variants = [Variant(KERNEL, (plan.Aligned(0, 16), is_small)), Variant(KERNEL, (is_small,))]
    assert [choose(variants, a, n)[0] for a, n in ((1008, 8), (1000, 8), (1008, 9))] == [1, 2, 0]


def test_terms():
    grid = plan.Multiprocessors(), plan.BlockSize(2), plan.GridSize(0)
    extras = tuple(Apply(op, plan.Argument(1), plan.ArrayExtent(0, 0)) for op in TermOp)
    chosen = choose([Variant(KERNEL, (), grid, (64, 1, 1), extras)])
    assert chosen == (1, (132, 4, 5), (64, 1, 1), (11, 7, 18, 4, 1, 5, 2, 9, 0, 0))
