"""Wording, figures and documents."""
