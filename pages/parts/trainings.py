"""Bringing a finished training run into the picker, whichever page is open."""


def collect() -> None:
    """Called at the start of every run."""
