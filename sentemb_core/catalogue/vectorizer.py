"""`Vectorizer` puts any method into a scikit-learn pipeline."""

import os
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, Self

import numpy as np
import torch
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.utils import Tags
from sklearn.utils.validation import check_is_fitted

from sentemb_core.catalogue.loading import load
from sentemb_core.errors import user_error
from sentemb_core.layers.similarity import Vectors
from sentemb_core.models.method import Method
from sentemb_core.models.notices import check_all
from sentemb_core.models.python_warnings import warn_caller


class Vectorizer(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):
    """A scikit-learn transformer that turns texts into a method's vectors.

    `fit` fits a method that needs it, such as "tfidf", so in cross-validation that sees only the training fold. Any
    other method is used as it is, and so is one that was already fitted. Text that the method misreads gives a
    `SentembWarning`.

    Args:
        method: A `Method`, or anything that `load` takes.
        device: The device for a method that has to be loaded.
        sparse_output: Whether a sparse method's vectors stay a SciPy CSR matrix. Set it to False if the next step needs
            an array, or for `set_output(transform="pandas")`.

    Attributes:
        method_: After `fit`, the `Method` that `transform` uses.

    Raises:
        SentembError: From `fit` or `transform`, if the method cannot be loaded or has no vector, or if the input is not
            one column of strings.

    Example:
        >>> import sentemb_core as se
        >>> from sklearn.linear_model import LogisticRegression
        >>> from sklearn.pipeline import make_pipeline
        >>> model = make_pipeline(se.Vectorizer("sif"), LogisticRegression())
        >>> model = model.fit(["I enjoy tea.", "The dog barked."], ["drinks", "animals"])
        >>> model.predict(["我喜欢喝咖啡。"]).tolist()
        ['drinks']
    """

    def __init__(
        self,
        method: Method | str | os.PathLike[str] = "sif",
        *,
        device: str | torch.device = "auto",
        sparse_output: bool = True,
    ) -> None:
        self.method, self.device, self.sparse_output = method, device, sparse_output

    def fit(self, X: Iterable[Any], y: object = None) -> Self:
        """Load the method, and fit it on the texts `X` if it needs fitting. The labels `y` are not used."""
        texts = _texts(X)
        loaded = self.method if isinstance(self.method, Method) else load(self.method, self.device)
        fitted = loaded.fit(texts) if loaded.needs_fit else loaded
        self._n_features_out = fitted.encode(texts[:1]).shape[1]
        self.method_: Method = fitted
        warn_caller(lambda: [note for note in fitted.notes if note not in loaded.notes])
        return self

    def transform(self, X: Iterable[Any]) -> Vectors:
        """Return a row for each text. `X` is a list, an array, a Series, or a table with one column."""
        check_is_fitted(self)
        texts = _texts(X)
        vectors = self.method_.encode(texts)
        warn_caller(lambda: check_all(self.method_, texts, vectors).warnings())
        return vectors if self.sparse_output or isinstance(vectors, np.ndarray) else vectors.toarray()

    def fit_transform(self, X: Iterable[Any], y: object = None) -> Vectors:
        """Do `fit` and then `transform`. `X` may be a generator, which can be read only once."""
        return super().fit_transform(list(X) if isinstance(X, Iterator) else X)

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.string, tags.input_tags.two_d_array = True, False
        tags.transformer_tags.preserves_dtype = []
        return tags


def _texts(given: Any) -> list[str]:
    """List the texts. The method checks that each one is a string."""
    if getattr(given, "ndim", 1) == 2:
        if given.shape[1] != 1:
            raise user_error("one_text_column", count=given.shape[1])
        return list(np.asarray(given, object).ravel())
    if isinstance(given, str | bytes | Mapping) or not isinstance(given, Iterable):
        raise user_error("not_a_list", found=type(given).__name__)
    return list(given)
