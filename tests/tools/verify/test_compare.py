import numpy as np
import pytest

from translator.tools.verify.compare import compare


@pytest.mark.parametrize(
    ("expected", "actual", "rtol", "is_equal"),
    [
        ([np.nan, np.inf], [-np.nan, np.inf], 0, True),
        ([0.0], [-0.0], 0, False),
        ([1.0], [np.nextafter(1, 2)], 0, False),
        ([100.0, 0.0, np.inf], [100.0, 0.09, np.inf], 1e-3, True),
        ([100.0, 0.0, np.inf], [100.0, 0.11, np.inf], 1e-3, False),
        ([1.0, np.nan], [1.0, 1.0], 0.5, False),
        ([1.0, np.inf], [1.0, -np.inf], 0.5, False),
        ([10**6], [10**6 + 1], 0.5, False),
    ],
)
def test_tolerance(expected, actual, rtol, is_equal):
    assert (compare({"a": np.array(expected)}, {"a": np.array(actual)}, rtol) == []) == is_equal


def test_a_mismatch_spells_its_element_as_the_source_would():
    expected = np.zeros((2, 3), [("inner", [("taps", np.int32, 4)])])
    actual = expected.copy()
    actual["inner"]["taps"][1, 2, 2:] = 5
    (mismatch,) = compare({"s": {"rows": [expected]}}, {"s": {"rows": [actual]}})
    assert str(mismatch) == "s.rows[0][1, 2].inner.taps[2] is 5, but should be 0 (2 of 24 differ)"


def test_rows_of_other_lengths_differ():
    (mismatch,) = compare({"rows": [np.zeros(2)]}, {"rows": [np.zeros(3)]})
    assert str(mismatch).startswith("the length of rows[0] is 3, but should be 2")
