"""The exceptions for failures other than refused source text, which raises `TranslationError`."""


class RunError(Exception):
    """A kernel could not be built or run. The message is meant for the user."""


class ArgumentError(RunError, TypeError, ValueError):
    """An argument or a launch shape does not suit the kernel. Nothing has run."""


class UnknownNameError(RunError, KeyError, AttributeError):
    """A module has no kernel, struct or constant of that name."""

    def __str__(self) -> str:
        return str(self.args[0])


class BackendError(RunError, RuntimeError):
    """A driver, package or compiler is missing, or cannot build this code."""


class NoCompilerError(BackendError):
    """The machine has no C++ compiler for the `cpu` back end."""


class LaunchError(RunError, RuntimeError):
    """A kernel stopped before its end."""


class InternalError(Exception):
    """A bug in cs2cu, not in the user's code. `__cause__` is the crash."""

    @classmethod
    def from_crash(cls, crash: BaseException) -> "InternalError":
        return cls(f"internal error, a bug in cs2cu and not in your code: {type(crash).__name__}: {crash}")
