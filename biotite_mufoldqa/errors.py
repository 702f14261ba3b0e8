"""The one error and the one warning that users' input can cause."""

__all__ = ["InputError", "InputWarning"]


class InputError(ValueError):
    """
    The input cannot be used.

    The message is one line that names the file or argument and the cause.
    """


class InputWarning(UserWarning):
    """Part of the input was left out, or is too thin for the chosen method."""
