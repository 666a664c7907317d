"""What `<<<grid, block>>>` means, in words and as a diagram."""
