"""The properties, `using` directives and conditional compilation symbols that the .NET SDK adds to a project."""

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

EXCLUDING_PROPERTIES = ("defaultitemexcludes", "defaultexcludesinprojectfolder", "defaultitemexcludesinprojectfolder")
OUTPUT_PROPERTIES = (
    "baseoutputpath",
    "baseintermediateoutputpath",
    "outputpath",
    "intermediateoutputpath",
    "publishdir",
)

_FRAMEWORK = re.compile(r"(net|netcoreapp|netstandard)([0-9]{1,2}\.[0-9]|[0-9]{2,3})(?:-([a-z]+)([0-9.]*))?")
_VERSIONS = {
    "NETFRAMEWORK": ["20", "30", "35", "40", "45", "451", "452", "46", "461", "462", "47", "471", "472", "48", "481"],
    "NETSTANDARD": ["1_0", "1_1", "1_2", "1_3", "1_4", "1_5", "1_6", "2_0", "2_1"],
    "NETCOREAPP": ["1_0", "1_1", "2_0", "2_1", "2_2", "3_0", "3_1"],
}
_WINDOWS_VERSIONS = ["7.0", "8.0", *(f"10.0.{build}.0" for build in (17763, 18362, 19041, 20348, 22000, 22621, 26100))]
_FIRST_UNIFIED_VERSION = 5


def framework_properties(target_framework: str) -> dict[str, str]:
    """The properties that the SDK works out from the framework's short name."""
    match = _FRAMEWORK.fullmatch(target_framework.strip().lower())
    if match is None:
        return {}
    symbols, version = framework_symbols(target_framework), match[2] if "." in match[2] else ".".join(match[2])
    family = next(name for name in ("NETCoreApp", "NETStandard", "NETFramework") if name.upper() in symbols)
    return {"targetframeworkidentifier": f".{family}", "targetframeworkversion": f"v{version}"}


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
        return symbols | {"NET", f"NET{version}"} | _platform_symbols(platform or "", match[4] or "")
    family = prefix
    if prefix == "NET":
        family, version = "NETFRAMEWORK", version.replace("_", "")
    at_least = {f"{prefix}{older}_OR_GREATER" for older in _VERSIONS[family] if older <= version}
    return {family, prefix + version} | at_least


def _platform_symbols(platform: str, version: str) -> set[str]:
    """Other platforms' versions depend on the workloads that are installed, so only Windows has symbols for them."""
    if platform != "windows":
        return {platform.upper()} - {""}
    version = f"{version}.0" if version.count(".") == 2 else version or _WINDOWS_VERSIONS[0]
    known = _WINDOWS_VERSIONS[: _WINDOWS_VERSIONS.index(version) + 1] if version in _WINDOWS_VERSIONS else []
    names = ["", version, *(f"{older}_OR_GREATER" for older in known)]
    return {"WINDOWS" + name.replace(".", "_") for name in names}
