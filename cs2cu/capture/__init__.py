"""`cs2cu capture`, which runs an unedited Numba program on `cs2cu.cuda` and keeps what it launched."""
