"""The `using` directives and conditional compilation symbols that the .NET SDK adds to a project."""

import re

IMPLICIT_USINGS = [
    "System",
    "System.Collections.Generic",
    "System.IO",
    "System.Linq",
    "System.Net.Http",
    "System.Threading",
    "System.Threading.Tasks",
]

_FRAMEWORK = re.compile(r"(net|netcoreapp|netstandard)([0-9]{1,2}\.[0-9]|[0-9]{2,3})(?:-([a-z]+)[0-9.]*)?")
_VERSIONS = {
    "NETFRAMEWORK": ["20", "30", "35", "40", "45", "451", "452", "46", "461", "462", "47", "471", "472", "48", "481"],
    "NETSTANDARD": ["1_0", "1_1", "1_2", "1_3", "1_4", "1_5", "1_6", "2_0", "2_1"],
    "NETCOREAPP": ["1_0", "1_1", "2_0", "2_1", "2_2", "3_0", "3_1"],
}
_FIRST_UNIFIED_VERSION = 5


def framework_symbols(target_framework: str) -> set[str]:
    """`net6.0` defines NET, NET6_0, NET5_0_OR_GREATER, NET6_0_OR_GREATER and those of .NET Core."""
    match = _FRAMEWORK.fullmatch(target_framework.strip().lower())
    if match is None:
        return set()
    prefix, version, platform = match[1].upper(), match[2].replace(".", "_"), match[3]
    major = int(version.partition("_")[0])
    if prefix == "NET" and "_" in version and major >= _FIRST_UNIFIED_VERSION:
        symbols = {f"NET{number}_0_OR_GREATER" for number in range(_FIRST_UNIFIED_VERSION, major + 1)}
        symbols |= framework_symbols("netcoreapp3.1") - {"NETCOREAPP3_1"}
        return symbols | {"NET", f"NET{version}"} | ({platform.upper()} if platform else set())
    family = prefix
    if prefix == "NET":
        family, version = "NETFRAMEWORK", version.replace("_", "")
    at_least = {f"{prefix}{older}_OR_GREATER" for older in _VERSIONS[family] if older <= version}
    return {family, prefix + version} | at_least
