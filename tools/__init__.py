"""Scripts for developers, and what the browser tests and the benchmarks share."""
