"""The error whose message is written for the user."""


class ErocError(ValueError):
    """Input that cannot be used. The message names the cause and, where there is one, the remedy."""
