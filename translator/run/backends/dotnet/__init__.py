"""The `dotnet` back end runs the original C# on .NET, as a check that is independent of our C# front end."""
