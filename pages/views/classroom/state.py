"""What the Class page remembers while the server runs."""

from dataclasses import dataclass


@dataclass
class ClassView:
    view: str = ""
    listed: str = ""  # the title whose submissions are listed, or "" for all
    rows: int = 20  # how many submissions are listed
    wants_to_save: bool = False  # a click waits here for the run that follows, which has the text typed just before
