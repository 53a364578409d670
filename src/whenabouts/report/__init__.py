"""Answers as text, JSON, spreadsheets, plots and a page."""
