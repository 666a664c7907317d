import re
from dataclasses import fields

from translator.ir import nodes


def test_each_node_declares_exactly_the_fields_that_hold_nodes():
    kinds = [kind for kind in vars(nodes).values() if isinstance(kind, type) and issubclass(kind, nodes.Node)]
    assert len(kinds) > 40
    for kind in kinds:
        holding = [item.name for item in fields(kind) if re.search(r"\b(Expr|Stmt|Block|Case)\b", item.type)]
        assert list(kind.child_fields) == holding, kind
