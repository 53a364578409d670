"""What follows from a model's statements: its closure, its reduction, and scores built on them."""
