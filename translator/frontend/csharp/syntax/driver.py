"""Runs the LALR tables over the post-lexer's tokens, building the tree as it goes."""

from __future__ import annotations

from functools import cache
from typing import Any

from translator.frontend.csharp.syntax import errors
from translator.frontend.csharp.syntax.lexer import END
from translator.frontend.csharp.syntax.postlexer import PostLexer
from translator.frontend.csharp.syntax.statement_builder import StatementBuilder
from translator.frontend.csharp.syntax.tables import load_tables


class Driver:
    def __init__(self) -> None:
        self._actions, self._gotos, rules, self._starts = load_tables()
        builder = StatementBuilder()
        self._rules = [(name, size, build and getattr(builder, build), absent) for name, size, build, absent in rules]

    def parse(self, lexer: PostLexer, start: str) -> Any:
        actions, gotos, rules = self._actions, self._gotos, self._rules
        state, last_state = self._starts[start]
        states = [state]
        values: list[Any] = []
        previous = None
        while True:
            token = lexer.next(actions[state])
            kind = token.kind
            while (action := actions[state].get(kind)) is not None and action < 0:
                name, size, build, absent = rules[~action]
                if build:
                    kept = len(values) - size
                    symbols = values[kept:]
                    for position in absent:
                        symbols.insert(position, None)
                    values[kept:] = [build(*symbols)]
                    states[kept + 1 :] = [state]
                state = states[-1] = gotos[states[-2]][name]
                if state == last_state and kind == END:
                    return values[0]
            if action is None:
                acceptable = {other for other in actions[state] if self._can_take(other, states.copy(), last_state)}
                raise errors.unexpected(token, previous, acceptable)
            state, previous = action, token
            states.append(state)
            values.append(token)

    def _can_take(self, kind: str, states: list[int], last_state: int) -> bool:
        """LALR may reduce on a token that it then cannot shift."""
        while (action := self._actions[states[-1]].get(kind)) is not None and action < 0:
            name, size, _, _ = self._rules[~action]
            del states[len(states) - size :]
            states.append(self._gotos[states[-1]][name])
            if states[-1] == last_state and kind == END:
                return True
        return action is not None


@cache
def driver() -> Driver:
    return Driver()
