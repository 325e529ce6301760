"""A scikit-learn transformer over any method."""


class Vectorizer:
    """Turns texts into vectors in a scikit-learn pipeline."""
