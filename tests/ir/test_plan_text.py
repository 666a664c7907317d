from typing import get_args

import pytest

from translator.ir import plan
from translator.ir.plan_text import spell
from translator.run.backends import plans as python
from translator.tools.package import plans as csharp

PYTHON = python.spellings([], multiprocessors=4)


@pytest.mark.parametrize("spellings", [PYTHON, csharp.SPELLINGS], ids=["python", "csharp"])
def test_each_language_spells_all_that_a_plan_can_hold(spellings):
    assert set(spellings) == {*get_args(plan.Term), *get_args(plan.Condition), *plan.TermOp} - {plan.Apply}


def test_one_term_in_both_languages():
    term = plan.Apply(plan.TermOp.MINIMUM, plan.GridSize(0), 8)
    assert spell(term, PYTHON) == "min(grid[0], (8))"
    assert spell(term, csharp.SPELLINGS) == "Math.Min((long)call.Grid[0], 8L)"
