"""Describes a kernel as one body that runs for each point of an iteration space, and proves facts about it."""
