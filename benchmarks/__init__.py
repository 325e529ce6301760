"""Measurements that the docs quote. Run them from the project's folder, as `python -m benchmarks.<name>`."""
