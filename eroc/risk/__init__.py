"""A stored model: risk, interval, explanation and population."""
