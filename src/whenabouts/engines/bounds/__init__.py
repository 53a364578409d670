"""Conjunctions of bounds on differences, exactly: verdict, conflicts, ranges and a schedule."""
