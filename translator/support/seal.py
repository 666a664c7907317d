"""The line that ends a .cu or a header whose name cs2cu chose. Its checksum shows an edit anywhere in the file."""

import re
from zlib import crc32

_START = b"// cs2cu will not replace this file once it is edited. Checksum: "
_SEAL = re.compile(rb"^" + _START + rb"([0-9a-f]{8})[ \t]*(?:\n|\Z)", re.M)


def sealed(text: bytes) -> bytes:
    return text + _START + _checksum(text) + b"\n"


def unsealed(text: bytes) -> bytes:
    return _SEAL.sub(b"", text)


def has_seal(text: bytes) -> bool:
    return bool(_SEAL.search(text))


def has_broken_seal(text: bytes) -> bool:
    return has_seal(text) and _checksum(unsealed(text)) not in _SEAL.findall(text)


def _checksum(text: bytes) -> bytes:
    """Leaves out white space, which editors change unasked."""
    return b"%08x" % crc32(b"".join(text.split()))
