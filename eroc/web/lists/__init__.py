"""The Patient list page."""
