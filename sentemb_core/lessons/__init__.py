"""Lessons: content files, the measurements and claims that they declare, and their diagrams."""
