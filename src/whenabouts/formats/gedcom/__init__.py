"""GEDCOM 5.5 and 7: a family tree as lives, dated records and plausibility rules."""
