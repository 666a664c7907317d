import json

import numpy as np
import pytest

from translator import TranslationError
from translator.tools.verify.cases import cases_text, read_cases
from translator.tools.verify.compare import compare

SOURCE = """using Cudafy;
struct Point { public float X; public short Tag; }
struct Cloud { public int Count; public Point[] Points; }
enum Colour { Red, Green }
class K {
    [Cudafy] public static float[] Weights = new float[2];
    [Cudafy] static void Plain(int[] a, float x) { a[0] = (int)(x * Weights[0]); }
    [Cudafy] static void Rich(Point[,] grid, Cloud cloud, byte[][] rows, Colour colour, string text) { }
    [Cudafy] static void Table(int[,] a) { }
}"""
PLAIN = {
    "kernel": "Plain",
    "grid": 1,
    "block": [2, 1],
    "args": [{"name": "a", "dtype": "int32", "shape": [2], "values": [3, 4]}, {"name": "x", "value": "-inf"}],
}


@pytest.fixture(scope="module")
def module(translate_source):
    return translate_source(SOURCE).module


@pytest.fixture
def inputs(module, tmp_path):
    def read(document, encoding="utf-8"):
        path = tmp_path / "case.json"
        path.write_text(document if isinstance(document, str) else json.dumps(document), encoding=encoding)
        case = read_cases(path)[-1]
        kernel = next(kernel for kernel in module.kernels if kernel.name == case.kernel)
        case.expected(kernel)
        return case.inputs(kernel, module.globals)

    return read


def with_array(**entry):
    return {**PLAIN, "args": [{"name": "a", **entry}, PLAIN["args"][1]]}


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_a_case_is_read_however_it_was_saved(inputs, encoding):
    arguments, constants = inputs({**PLAIN, "constants": [{"name": "K.Weights", "values": [0.1, "nan"]}]}, encoding)
    assert not compare({"a": np.int32([3, 4]), "x": np.float32("-inf")}, arguments)
    assert not compare({"K.Weights": np.float32([0.1, "nan"])}, constants)


def test_structs_jagged_arrays_enums_and_strings(inputs):
    values = {
        "grid": [[{"X": 1.5}], [[2.5, -7]]],
        "cloud": {"Count": 3, "Points": {"shape": [3], "fill": {"Tag": 9}}},
        "rows": [[1, 2], [], None],
        "colour": "Green",
        "text": "h\u00e9",
    }
    args = [{"name": name, "value": value} for name, value in values.items()]
    found = inputs({"version": 1, "cases": [PLAIN, {**PLAIN, "kernel": "Rich", "args": args}]}).arguments
    assert found["grid"].tolist() == [[(1.5, 0)], [(2.5, -7)]]
    assert (found["cloud"]["Count"], found["cloud"]["Points"].tolist()) == (3, [(0, 9)] * 3)
    assert [None if row is None else row.tolist() for row in found["rows"]] == values["rows"]
    assert (found["colour"], found["text"].tolist()) == (1, [104, 233])


def test_random_data_is_seeded_and_keeps_to_its_request(inputs):
    case = with_array(shape=[50], random={"low": -5, "high": 44, "kind": "distinct"})
    first, again, other = (inputs({**case, "seed": seed}).arguments["a"].tolist() for seed in (1, 1, 2))
    assert first == again != other
    assert sorted(first) == list(range(-5, 45))


def test_a_file_is_found_beside_the_case(inputs, tmp_path):
    np.save(tmp_path / "a.npy", np.int32([7, 8, 9]))
    assert inputs(with_array(file="a.npy")).arguments["a"].tolist() == [7, 8, 9]
    assert inputs(with_array(file=".\\a.npy")).arguments["a"].tolist() == [7, 8, 9]
    np.save(tmp_path / "a.npy", np.float64([7]))
    with pytest.raises(TranslationError, match="holds float64, but the kernel takes int32"):
        inputs(with_array(file="a.npy"))


def test_rows_may_be_nested_beside_a_shape_and_in_expect(inputs):
    case = {**PLAIN, "kernel": "Table", "args": [{"name": "a", "shape": [1, 2], "values": [[1, 2]]}]}
    assert inputs({**case, "expect": {"a": [[3, 4]]}}).arguments["a"].tolist() == [[1, 2]]
    with pytest.raises(TranslationError, match=r"nested as \[2, 1\], but the shape is \[1, 2\]"):
        inputs({**case, "expect": {"a": [[3], [4]]}})


def test_written_cases_read_back(tmp_path):
    path = tmp_path / "case.json"
    path.write_text(json.dumps({**PLAIN, "expect": {"a": [1, 2]}, "rtol": 0}), encoding="utf-8")
    cases = read_cases(path) * 2
    path.write_text(cases_text(cases), encoding="utf-8")
    assert read_cases(path) == cases


@pytest.mark.parametrize(
    ("document", "words"),
    [
        ('{"kernel": "Plain",\n "grid": 1,}', "case.json:2:1.: .*not valid JSON"),
        ("", "not valid JSON"),
        ([PLAIN], "expected an object"),
        ({**PLAIN, "version": 2}, "version 1, not 2"),
        ('{"expect": {"a": [1], "a": [2]}}', '"a": this key is given twice'),
        ({**PLAIN, "constants": [{"name": "Weights", "values": [1, 2]}] * 2}, "Weights is given twice"),
        ({**PLAIN, "rtol": True}, '"rtol" must be'),
        (with_array(values=[True]), "true is not a value of int32"),
        (with_array(shape=[2], random={"low": 2**40, "high": 2**41}), "no value of int32 lies"),
        (with_array(shape=[2], random={"low": 0.2, "high": 0.8}), "no value of int32 lies"),
        (with_array(shape=[2], random={"low": -(10**400)}), "must be finite"),
        (with_array(file=3), "must be a path"),
        ({"cases": []}, "one or more cases"),
        ({"kernel": "Plain"}, '"grid" is missing'),
        ({**PLAIN, "expected": {}}, 'unknown key "expected"'),
        ({**PLAIN, "block": [64, 64]}, "at most 1024"),
        ({**PLAIN, "rtol": -1}, '"rtol" must be'),
        ({**PLAIN, "args": [3]}, 'with a "name"'),
        ({**PLAIN, "args": PLAIN["args"][:1]}, r"takes \(a, x\), but the case gives \(a\)"),
        ({**PLAIN, "expect": {"b": []}}, 'unknown key "b"'),
        ({**PLAIN, "expect": {"a": [1]}}, "needs 2 values, not 1"),
        ({**PLAIN, "constants": [{"name": "W", "value": 1}]}, "no constant memory named W"),
        (with_array(dtype="int64", values=[1]), 'the dtype is "int64", but the kernel takes int32'),
        (with_array(values=[1, 2**31]), r"a\[1\]: 2147483648 is not a value of int32"),
        (with_array(values=[1.5]), "1.5 is not a value"),
        (with_array(value=3), "expected a list"),
        (with_array(shape=[2, 2], fill=0), "does not fit"),
        (with_array(shape=[2**40], fill=0), "at most"),
        (with_array(random=True), '"shape"'),
        (with_array(shape=[2], random={"fields": {}}), 'unknown key "fields"'),
        (with_array(shape=[2], random={"low": 3, "high": 1}), "in order"),
        (with_array(shape=[2], fill=0, values=[1, 2]), "exactly one of"),
        (with_array(file="missing.npy"), "cannot read"),
        (with_array(file="case.json"), "not a usable .npy file"),
    ],
)
def test_a_bad_file_gets_an_error_that_names_the_cause(inputs, document, words):
    with pytest.raises(TranslationError, match=words):
        inputs(document)
