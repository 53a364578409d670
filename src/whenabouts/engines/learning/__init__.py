"""Priors learned from data, how well they predict, and what to find out next."""
