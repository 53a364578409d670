"""Alternatives, over order and over numbers, decided completely in z3's difference logic."""
