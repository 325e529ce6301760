"""Taking work elsewhere: links, workspace files, handouts and the class board."""

PARAMETER = "work"  # of a link; here, so that a page can look for it without importing torch
