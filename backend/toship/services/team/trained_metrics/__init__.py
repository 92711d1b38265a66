"""Metrics that a project trains on its own ratings."""
