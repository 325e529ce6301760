"""A class of visitors against one shared server."""
