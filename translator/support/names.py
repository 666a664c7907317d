"""Matches the names that users type against qualified ones."""


def ends_with_name(qualified: str, name: str) -> bool:
    """Whether `name` is `qualified`, perhaps without its leading namespaces."""
    return qualified == name or qualified.endswith(f".{name}")
