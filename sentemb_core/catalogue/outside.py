"""Makes methods from outside this package: a served model, a Python function, and vectors computed elsewhere."""

import pkgutil
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

from sentemb_core.errors import first_line, user_error
from sentemb_core.files.endpoints import Endpoint, checked_key
from sentemb_core.files.sentence_vectors import SentenceVectors, read_vector_path
from sentemb_core.files.vector_arrays import checked_vectors
from sentemb_core.models.black_boxes.function import FunctionMethod
from sentemb_core.models.black_boxes.given_vectors import GivenVectors
from sentemb_core.models.black_boxes.served import ServedMethod, ServedModel
from sentemb_core.models.method import Method, checked_sentences
from sentemb_core.models.python_warnings import warn_caller
from sentemb_core.runtime.method_ids import FUNCTION_PREFIX, VECTORS_PREFIX


def from_endpoint(
    base_url: str, model: str, api_key: str | None = None, query_prompt: str = "", document_prompt: str = ""
) -> Method:
    """Use a model behind an OpenAI-compatible embeddings endpoint, such as Ollama's, vLLM's, TEI's or a hosted one.

    Nothing is sent until the method encodes. It then sends each distinct text once, in batches, and tries again if the
    server is busy. An explanation also sends the sentence without each of its words.

    Args:
        base_url: The address before `/embeddings`, such as "http://localhost:11434/v1".
        model: The server's name for the model.
        api_key: The key to send. None takes SENTEMB_API_KEY, and "" sends none. A pickle leaves a given key out.
        query_prompt: The text to put in front of each query, in `encode_query` and `search`.
        document_prompt: The same for each document, in `encode_document` and `search`.

    Returns:
        A method whose id is "api:MODEL@BASE_URL". It does all that other methods do, except `save`.

    Raises:
        SentembError: The address, the model's name or the key is malformed. Encoding raises it if the server fails.

    Example:
        >>> import sentemb_core as se
        >>> se.from_endpoint("http://localhost:11434/v1", "nomic-embed-text").id
        'api:nomic-embed-text@http://localhost:11434/v1'
    """
    served = ServedModel(Endpoint.checked(base_url, model), None if api_key is None else checked_key(api_key))
    return ServedMethod(served).with_prompts(query_prompt, document_prompt)


def from_function(encode: Callable[[list[str]], Any], name: str) -> Method:
    """Use any function that turns texts into vectors. It is explained by leaving words out.

    Args:
        encode: Takes a list of n strings, and returns an (n, d) array, tensor or list of lists. A text's vector must
            not depend on the other texts. It is never given a blank text, whose vector is zeros.
        name: The method's id.

    Returns:
        A method that does all that other methods do, except `save`. It can be pickled if `encode` can.

    Raises:
        SentembError: `encode` cannot be called. Encoding raises it if `encode` fails, or returns anything else.

    Example:
        >>> import sentemb_core as se
        >>> vowels = se.from_function(lambda texts: [[t.count(v) for v in "aeiou"] for t in texts], "vowels")
        >>> vowels.encode(["a red hen"])
        array([[1., 2., 0., 0., 0.]], dtype=float32)
    """
    if not callable(encode):
        raise user_error("function.not_callable", found=type(encode).__name__)
    return FunctionMethod(str(name), encode)


def from_vectors(texts: Iterable[str], vectors: Any, name: str) -> Method:
    """Use vectors that were computed elsewhere. The method looks each text up, so it knows only these texts.

    Args:
        texts: The n texts. One that occurs again keeps its first vector, with a warning if the later one differs.
        vectors: An (n, d) array, tensor or list of lists, in the order of the texts.
        name: The method's id.

    Returns:
        A method that can encode, compare, search and be evaluated on these texts, and be saved. It has no explanations.

    Raises:
        SentembError: The numbers of texts and vectors differ, or the vectors are ragged or not finite. Encoding raises
            it for a text that is not among `texts`.

    Example:
        >>> import sentemb_core as se
        >>> mine = se.from_vectors(["red", "pink", "blue"], [[1, 0], [3, 4], [0, 1]], "mine")
        >>> mine.similarity(["red"], ["pink", "blue"])
        array([[0.6, 0. ]], dtype=float32)
    """
    if not (listed := checked_sentences(texts)):
        raise user_error("given.no_texts")
    method = GivenVectors.of(str(name), listed, checked_vectors(vectors, len(listed), str(name)))
    warn_caller(lambda: method.notes)
    return method


def from_vector_file(method_id: str, texts: Sequence[str] | None = None) -> Method:
    """Load `vectors:FILE`. An array that has no texts beside it is taken to have a row for each of `texts`."""
    return from_read_vectors(
        read_vector_path(Path(method_id.removeprefix(VECTORS_PREFIX)).expanduser(), texts), method_id
    )


def from_read_vectors(read: SentenceVectors, name: str) -> Method:
    method = GivenVectors.of(name, read.texts, read.vectors)
    method.notes = [*read.notes, *method.notes]
    return method


def import_function(method_id: str) -> Method:
    """Load `python:MODULE:FUNCTION`. This runs the module, so the id must be one that the operator typed."""
    try:
        function = pkgutil.resolve_name(method_id.removeprefix(FUNCTION_PREFIX))
    except Exception as error:  # importing a user's module can fail in any way
        raise user_error("function.not_found", method=method_id, reason=first_line(error)) from error
    return from_function(function, method_id)
