"""Times a user's plain kernels against their tuned variants."""
