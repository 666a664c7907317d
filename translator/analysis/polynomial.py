"""Polynomials with integer coefficients, the form in which indices and bounds are compared.

    (y + 1) * width + x      ->      {(width, y): 1, (width,): 1, (x,): 1}

A polynomial maps each product of *atoms* (variables, thread positions and launch terms) to its coefficient. Different
spellings of an index are then equal, and subtracting `y * width + x` from this one shows that it is `width` further on.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Collection
from functools import reduce
from typing import TypeAlias

from translator.ir import nodes as ir
from translator.ir import plan, terms
from translator.ir.symbols import Variable

Atom: TypeAlias = Variable | ir.Position | plan.Term
"""A term is the same for all threads, and known before the launch."""

Monomial: TypeAlias = tuple[Atom, ...]


def is_term(atom: Atom) -> bool:
    return not isinstance(atom, Variable | ir.Position)


def _order(atom: Atom) -> tuple[str, int]:
    return (atom.name, id(atom)) if isinstance(atom, Variable) else (repr(atom), 0)


class Polynomial:
    __slots__ = ("parts",)

    def __init__(self, parts: dict[Monomial, int]) -> None:
        self.parts = {monomial: factor for monomial, factor in parts.items() if factor}

    @classmethod
    def of(cls, value: Atom) -> Polynomial:
        return cls({(): value} if isinstance(value, int) else {(value,): 1})

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Polynomial) and self.parts == other.parts

    def __hash__(self) -> int:
        return hash(frozenset(self.parts.items()))

    def __bool__(self) -> bool:
        return bool(self.parts)

    def __add__(self, other: Polynomial | int) -> Polynomial:
        parts = dict(self.parts)
        for monomial, factor in _lifted(other).parts.items():
            parts[monomial] = parts.get(monomial, 0) + factor
        return Polynomial(parts)

    def __sub__(self, other: Polynomial | int) -> Polynomial:
        return self + _lifted(other) * -1

    def __mul__(self, other: Polynomial | int) -> Polynomial:
        parts: dict[Monomial, int] = {}
        for first, left in self.parts.items():
            for second, right in _lifted(other).parts.items():
                monomial = tuple(sorted(first + second, key=_order))
                parts[monomial] = parts.get(monomial, 0) + left * right
        return Polynomial(parts)

    @property
    def atoms(self) -> list[Atom]:
        return list(dict.fromkeys(atom for monomial in self.parts for atom in monomial))

    @property
    def unknowns(self) -> list[Atom]:
        """The atoms that are not terms."""
        return [atom for atom in self.atoms if not is_term(atom)]

    @property
    def offset(self) -> int:
        return self.parts.get((), 0)

    @property
    def constant(self) -> int | None:
        return None if self.atoms else self.offset

    def where(self, keep: Callable[[Monomial], bool]) -> Polynomial:
        return Polynomial({monomial: factor for monomial, factor in self.parts.items() if keep(monomial)})

    def without(self, atoms: Collection[Atom]) -> Polynomial:
        return self.where(lambda monomial: not any(atom in atoms for atom in monomial))

    def coefficient(self, atom: Atom) -> Polynomial:
        """What the atom is multiplied by. That holds the atom again if this is not linear in it."""
        parts = {}
        for monomial, factor in self.parts.items():
            if atom in monomial:
                at = monomial.index(atom)
                parts[monomial[:at] + monomial[at + 1 :]] = factor
        return Polynomial(parts)

    def substitute(self, atom: Atom, value: Polynomial) -> Polynomial:
        coefficient = self.coefficient(atom)
        return self.without([atom]) + coefficient.substitute(atom, value) * value if coefficient else self

    @property
    def is_linear(self) -> bool:
        """In its unknowns; their coefficients may be terms."""
        return all(sum(not is_term(atom) for atom in monomial) <= 1 for monomial in self.parts)

    @property
    def sign(self) -> int:
        """1 or -1 if all its factors have that sign, so that it has too while no atom is negative. Else 0."""
        signs = {1 if factor > 0 else -1 for factor in self.parts.values()}
        return signs.pop() if len(signs) == 1 else 0

    @property
    def magnitude(self) -> tuple[int, int]:
        """A key that sorts steps by their likely size: first by degree, then by factor."""
        return max(((len(monomial), abs(factor)) for monomial, factor in self.parts.items()), default=(0, 0))

    def exact_quotient(self, divisor: Polynomial) -> Polynomial | None:
        """None if the division would leave a remainder."""
        leading, unit = divisor._leading()
        quotient, rest = Polynomial({}), self
        while rest:
            monomial, factor = rest._leading()
            others = Counter(monomial)
            others.subtract(leading)
            if factor % unit or min(others.values(), default=0) < 0:
                return None
            part = Polynomial({tuple(sorted(others.elements(), key=_order)): factor // unit})
            quotient, rest = quotient + part, rest - part * divisor
        return quotient

    def _leading(self) -> tuple[Monomial, int]:
        return max(self.parts.items(), key=lambda part: (len(part[0]), [_order(atom) for atom in reversed(part[0])]))

    def as_term(self) -> plan.Term:
        total: plan.Term = 0
        for monomial, factor in sorted(self.parts.items(), key=lambda part: (part[1] < 0, not part[0])):
            factors = [atom for atom in monomial if not isinstance(atom, Variable | ir.Position)]
            assert len(factors) == len(monomial)
            product = reduce(terms.multiply, [*factors, abs(factor)])
            total = terms.add(total, product) if factor > 0 else terms.subtract(total, product)
        return total


def _lifted(value: Polynomial | int) -> Polynomial:
    return Polynomial.of(value) if isinstance(value, int) else value
