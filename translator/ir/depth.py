"""Gives recursive passes a stack deep enough for generated code, where a sum may have thousands of terms."""

import sys
import threading
from collections.abc import Callable
from functools import wraps
from typing import ParamSpec, TypeVar

P = ParamSpec("P")
R = TypeVar("R")

MAX_TREE_DEPTH = 25_000
"""Front ends refuse anything deeper."""

_FRAMES_PER_LEVEL = 16
_STACK_BYTES = 255 << 20  # Windows allows just under 256 MB.
_THREAD_NAME = "cs2cu-deep-stack"


def with_deep_stack(function: Callable[P, R]) -> Callable[P, R]:
    """Runs a function on a thread whose stack holds a walk of the deepest tree."""

    @wraps(function)
    def call(*args: P.args, **kwargs: P.kwargs) -> R:
        if threading.current_thread().name == _THREAD_NAME:
            return function(*args, **kwargs)
        results: list[R] = []
        errors: list[BaseException] = []

        def run() -> None:
            try:
                results.append(function(*args, **kwargs))
            except BaseException as error:
                errors.append(error)

        limit = sys.getrecursionlimit()
        stack_size = threading.stack_size(_STACK_BYTES)
        sys.setrecursionlimit(max(limit, MAX_TREE_DEPTH * _FRAMES_PER_LEVEL))
        try:
            thread = threading.Thread(target=run, name=_THREAD_NAME, daemon=True)
            thread.start()
            threading.stack_size(stack_size)
            thread.join()
        finally:
            if not any(other.name == _THREAD_NAME for other in threading.enumerate()):
                sys.setrecursionlimit(limit)
        if errors:
            raise errors[0]
        return results[0]

    return call
