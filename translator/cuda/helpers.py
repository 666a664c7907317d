"""Collects the helpers that one .cu needs, each once, in order of first use.

A helper is a small device function or constant, such as `floor_div`, rendered from `templates/helpers/`.
"""

import re

from translator.ir.builtins.row import Builtin
from translator.ir.scalars import float_format, scalar_name
from translator.ir.types import Scalar
from translator.support.templating import environment, render

_DEFINED_FUNCTION = re.compile(r"^__device__ [^(\n]*?(\w+)\(", re.MULTILINE)


class Helpers:
    def __init__(self) -> None:
        environment().filters["ctype"] = scalar_name
        environment().filters["float_format"] = float_format
        self._texts: dict[str, None] = {}
        self._asked: set[tuple[object, ...]] = set()

    @property
    def definitions(self) -> list[str]:
        """The helpers' text, with overloads grouped under the comment that they share."""
        groups: dict[str, list[str]] = {}
        for text in self._texts:
            comment, _, code = text.partition("\n") if text.startswith("//") else ("", "", text)
            groups.setdefault(comment, []).append(code)
        joined = {
            comment: ("\n\n" if any("\n" in code for code in codes) else "\n").join(codes)
            for comment, codes in groups.items()
        }
        return [f"{comment}\n{code}".strip() for comment, code in joined.items()]

    @property
    def function_names(self) -> set[str]:
        return {name for text in self._texts for name in _DEFINED_FUNCTION.findall(text)}

    def add(self, template: str, **values: object) -> None:
        if (key := (template, *values.values())) not in self._asked:
            self._asked.add(key)

            def need(other: str) -> str:
                self.add(other, **values)
                return ""

            self._texts[render(f"helpers/{template}.cu.j2", need=need, **values).strip()] = None

    def add_builtin(self, row: Builtin) -> None:
        if row.helper:
            self.add(row.helper, row=row)

    def special(self, kind: str, type: Scalar) -> str:
        """Defines a constant for an infinity or a NaN, and returns its name. NVRTC has no header for these."""
        name = f"{scalar_name(type)}_{kind}"
        self.add("special_value", constant=name, type=type, bits=float_format(type).special_bits[kind])
        return name
