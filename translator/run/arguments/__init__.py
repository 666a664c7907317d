"""Checks the Python values of a launch, lays them out in memory, and brings the results back."""
