"""What the machine's GPUs are, and how fast they copy."""
