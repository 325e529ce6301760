"""What is worked out from sentence vectors: neighbours, maps and scores."""
