"""Learners, tuning, blending and resampling."""
