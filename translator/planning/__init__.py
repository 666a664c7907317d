"""Makes each kernel's launch plan, from the optimiser's variants and the winners that `cs2cu tune` has kept."""
