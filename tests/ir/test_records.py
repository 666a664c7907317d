from dataclasses import field, replace

import pytest

from translator.ir.records import record, value_record


@value_record
class Base:
    place: int = field(default=0, kw_only=True, compare=False, repr=False)


@value_record
class Pair(Base):
    left: int
    right: int = 2


@value_record
class Twin(Pair):
    pass


@record
class Bag:
    items: list[int] = field(default_factory=list)


def test_values_compare_by_their_kind_and_fields():
    assert Pair(1) == Pair(1, 2, place=9) != Pair(1, 3)
    assert len({Pair(1), Pair(1, place=9), Twin(1), Base()}) == 3
    assert repr(replace(Twin(1, place=9), right=3)) == "Twin(left=1, right=3)"


def test_a_record_has_identity_and_its_own_defaults():
    assert Bag() != Bag()
    assert Bag().items is not Bag().items
    with pytest.raises(AttributeError):
        Bag().other = 1
