"""Turns C# text into a syntax tree, in two passes so that host code may use any C#.

outline.py reads a file's declarations and skips their bodies. bodies.py parses a body when a kernel first needs it.
"""
