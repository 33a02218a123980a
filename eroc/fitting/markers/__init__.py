"""Learners for tables of markers, and whether markers add to the clinical fields."""
