"""Scoring methods on rated pairs, yes/no pairs and labelled sentences."""
