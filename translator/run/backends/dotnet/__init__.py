"""Runs the original C# kernels on .NET, as a reference that owes nothing to our own front end."""
