"""Readers, which turn files into models, and writers."""
