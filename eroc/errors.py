"""The error whose message is written for the user."""

import traceback


class ErocError(ValueError):
    """Input that cannot be used. The message names the cause and, where there is one, the remedy."""


def kind_and_place(error: BaseException) -> str:
    """For logs, without the error's text, which can quote a patient's values."""
    places = "".join(traceback.format_tb(error.__traceback__))
    return f"Traceback (most recent call last):\n{places}{type(error).__name__} (its text is withheld)"
