"""Measures of how well risks match outcomes."""
