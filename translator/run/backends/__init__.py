"""The back ends, each of which runs the kernels of a translation: `gpu`, `cpu`, `reference` and `dotnet`."""
