#!/usr/bin/env bash
# Times launches from C#. Needs cs2cu on PATH, the .NET SDK and a GPU. Given a folder, it only publishes the program there.
set -euo pipefail
here=$(cd "$(dirname "$0")" && pwd)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

cs2cu init "$scratch/launch" >/dev/null
cp "$here/Program.cs" "$scratch/launch/Program.cs"
cp "$here/../../samples/vector_add.cs" "$scratch/launch/Kernels.cs"
dotnet publish "$scratch/launch" --verbosity quiet --property AllowUnsafeBlocks=true --output "${1:-$scratch/out}"
[ $# -gt 0 ] || dotnet "$scratch/out/launch.dll"
