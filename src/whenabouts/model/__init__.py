"""What a user states, and its lowering to conditions on differences between time points."""
