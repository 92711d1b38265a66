"""Behavioural tests of systems, of metrics and of test sets."""
