"""The parts of the pipeline: token vectors, encoders, poolings and adjustments."""
