"""The NuGet package that translates kernels in `dotnet build`, and `cs2cu init`, which adds it to a project."""
