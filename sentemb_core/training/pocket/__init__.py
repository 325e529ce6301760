"""Distils `pocket-transformer` from the teacher of the word tables. Start reading at `plan.py`."""
