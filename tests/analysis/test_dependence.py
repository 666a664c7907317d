import pytest

from translator.analysis.dependence import Definitions, Facts, Via, nodes_of
from translator.ir import nodes as ir
from translator.ir.reach import Reach
from translator.ir.walk import walk

SOURCE = """using Cudafy; class K { struct P { public int x; }
static int Twice(int given) { return given + given; }
static void Set(ref int place) { place = 9; }
[Cudafy] static void Run(GThread t, int[] a, int n) {
    int early = 0, late = 0, steady = n, lent = 0;
    P p = new P();
    while (n > 0) { early += late; late = Twice(t.threadIdx.x); }
    Set(ref lent);
    p.x = steady;
    a[0] = early;
} }"""


@pytest.fixture(scope="module")
def definitions(translate_source):
    functions = Reach(translate_source(SOURCE).module.kernels).functions
    return Definitions({function: nodes_of(function) for function in functions})


@pytest.mark.parametrize(
    ("name", "ways"),
    [
        ("early", [Via.DECLARATION, Via.UPDATE]),
        ("late", [Via.DECLARATION, Via.ASSIGNMENT]),
        ("lent", [Via.DECLARATION, Via.WRITE_BACK]),
        ("p", [Via.DECLARATION, Via.FIELD]),
        ("a", [Via.ELEMENT]),
        ("given", [Via.ARGUMENT]),
        ("Twice", [Via.RESULT]),
    ],
)
def test_lists_how_values_flow_into_a_holder(definitions, name, ways):
    assert [via for holder, _, via in definitions.made(Via.ANY) if holder.name == name] == ways


def test_a_variable_that_is_assigned_or_lent_is_not_stable(definitions):
    assert [variable.name for variable in definitions.stable_values] == ["steady"]


def test_a_fact_spreads_through_calls_and_round_loops(definitions):
    facts = Facts(False)

    def reads_position(value):
        holders = [getattr(node, "variable", None) or getattr(node, "function", None) for node in walk(value)]
        return any(isinstance(node, ir.Position) for node in walk(value)) or any(facts[each] for each in holders)

    flows = definitions.made(Via.WHOLE)
    facts.propagate(flows, reads_position)
    assert {holder.name for holder, _, _ in flows if facts[holder]} == {"given", "Twice", "late", "early"}


def test_only_the_readers_of_a_grown_fact_run_again():
    facts, runs = Facts(frozenset()), []

    def copy(edge):
        runs.append(edge)
        facts.add(edge[1], facts[edge[0]])

    facts.add("a", frozenset({1}))
    facts.solve(["bc", "ab", "xy"], copy)
    assert (facts["c"], facts["y"], runs) == ({1}, set(), ["bc", "ab", "xy", "bc"])
