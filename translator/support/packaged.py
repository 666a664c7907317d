"""Reads the text files that are installed with the package."""

from pkgutil import get_data


def packaged_text(package: str, name: str) -> str:
    data = get_data(package, name)
    if data is None:
        # grammar/ and templates/ become part of `translator` only when pip installs it.
        raise ModuleNotFoundError(f"{package} is missing, because cs2cu is not installed for this Python")
    return data.decode("utf-8")
