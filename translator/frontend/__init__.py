"""The front ends, which turn C# and Python source into typed IR."""
