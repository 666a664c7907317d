"""Diagnostic codes for files and projects."""

from translator.support.diagnostics import Code


class InputCode(Code):
    UNREADABLE = "E0001"
    """A file or folder does not exist or cannot be opened."""
    NOT_TEXT = "E0002"
    """A file is not text in Unicode or a Windows code page."""
    TOO_LARGE = "E0003"
    """A file is larger than the limit."""
    BAD_PROJECT = "E0004"
    """A project file is not valid MSBuild XML."""
    NO_SOURCES = "E0005"
    """A folder or project holds no C# file."""
    SKIPPED_FILE = "W0006"
    """A file of a folder or project cannot be read and shows no sign of device code. It is left out."""
    UNEVALUATED = "W0007"
    """A part of a project file that decides its sources or symbols needs MSBuild itself, or is missing."""
    GUESSED_ENCODING = "W0008"
    """A character literal is not ASCII, in a file whose code page had to be guessed."""
