"""Errors meant for the user. The command line prints their message and no traceback."""


class DeckloreError(Exception):
    """The work could not be done; the message says what to do next."""

    exit_status = 1


class InputError(DeckloreError, ValueError):
    """A file, name, setting or argument is wrong."""

    exit_status = 2
