"""Writes the kernel and the launch that carry out a schedule. Nothing here chooses among schedules."""
