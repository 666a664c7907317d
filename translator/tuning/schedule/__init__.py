"""Decides how an iteration space might be laid on the hardware. Nothing here writes code."""
