"""Checks the bodies of methods and lowers them to IR, one kind of construct to a file."""
