"""Learners for the time to an event."""
