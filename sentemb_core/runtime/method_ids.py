"""How the id of a method from outside this package begins."""

API_PREFIX = "api:"  # a served model, as api:MODEL@BASE_URL
FUNCTION_PREFIX = "python:"  # a function, as python:MODULE:NAME
VECTORS_PREFIX = "vectors:"  # vectors that were computed elsewhere, as vectors:FILE
