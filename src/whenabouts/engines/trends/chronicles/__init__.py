"""Rules run over recorded cases."""
