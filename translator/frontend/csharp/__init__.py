"""The C# front end: text to typed IR."""
