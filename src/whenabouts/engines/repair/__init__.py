"""The cheapest statements to drop, by implicit hitting sets, and what would fit in their place."""
