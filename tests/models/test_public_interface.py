"""What `sentemb_core` exports, and the help that comes with it."""

import dataclasses
import doctest
import inspect
import re
import subprocess
import sys

import pytest

import sentemb_core as se
from sentemb_core.catalogue.entry import Entry
from sentemb_core.models.explaining.explanation import Explanation, PairExplanation, View
from sentemb_core.text.tokens import Token
from tests.support.common import ready

EXPORTS = ["Method", "SentembError", "SentembWarning", "Vectorizer", "build", "concatenate", "evaluate"]
EXPORTS += ["from_endpoint", "from_function", "from_vectors", "hybrid", "load", "methods", "part", "read_vectors"]
METHOD_CALLS = [
    "fit",
    "encode",
    "encode_query",
    "encode_document",
    "similarity",
    "search",
    "explain",
    "explain_pair",
    "save",
    "embed_documents",
    "embed_query",
]
CALLS = {name: getattr(se, name) for name in EXPORTS if name != "Method"}
CALLS |= {f"Method.{name}": getattr(se.Method, name) for name in METHOD_CALLS}
RESULT_TYPES = {kind.__name__: kind for kind in (Entry, Explanation, PairExplanation, View, Token)}
DOCUMENTED = {"sentemb_core": se, "Method": se.Method, **CALLS, **RESULT_TYPES}
PRIVATE_TO_ENTRY = {"key", "own_formula", "prompts", "ships_fitted", "shipped_folder", "symbols", "is_distilled"}


def run_python(script):
    return subprocess.check_output([sys.executable, "-c", script], text=True).strip()


def described_under(heading, thing):
    """The names that one section of a Google-style docstring describes."""
    section = re.search(rf"^{heading}:\n((?: +.*\n?)+)", inspect.getdoc(thing), re.M)
    return set(re.findall(r"^    \**(\w+): \S", section[1], re.M)) if section else set()


def test_dir_lists_the_exports_and_nothing_else_without_importing_torch():
    script = "import sys, sentemb_core as se; print(dir(se), sorted(se.__all__), 'torch' in sys.modules)"
    assert run_python(script) == f"{EXPORTS} {EXPORTS} False"


def test_a_method_is_of_the_exported_type():
    assert isinstance(ready("tfidf"), se.Method)
    with pytest.raises(AttributeError, match="no attribute 'Methods'"):
        _ = se.Methods


@pytest.mark.parametrize("order", [1, -1])
def test_importing_the_catalogue_leaves_the_function_methods_in_place(order):
    steps = ["import sentemb_core.catalogue.entries as entries", "import sentemb_core as se; se.methods()"][::order]
    assert run_python("; ".join([*steps, "print(se.methods() == list(entries.CATALOGUE))"])) == "True"


@pytest.mark.parametrize("name", CALLS)
def test_a_public_call_describes_each_parameter_and_its_result(name):
    call = CALLS[name]
    signature = inspect.signature(call.__init__ if inspect.isclass(call) else call)
    assert described_under("Args", call) == signature.parameters.keys() - {"self"}
    assert ("\nReturns:\n" in inspect.getdoc(call)) == (signature.return_annotation is not None)
    assert "\nRaises:\n" in inspect.getdoc(call) or name in ("SentembError", "SentembWarning", "methods", "part")


@pytest.mark.parametrize("name", RESULT_TYPES)
def test_a_result_type_describes_each_attribute(name):
    kind = RESULT_TYPES[name]
    properties = {name for name, value in vars(kind).items() if isinstance(value, property)}
    attributes = {field.name for field in dataclasses.fields(kind)} | properties
    assert described_under("Attributes", kind) == attributes - PRIVATE_TO_ENTRY


def test_method_describes_attributes_that_it_has_and_every_call():
    attributes = described_under("Attributes", se.Method)
    assert {"id", "device", "notes", "needs_fit"} <= attributes <= set(dir(ready("mean")))
    calls = inspect.getmembers(se.Method, inspect.isfunction)
    assert [name for name, call in calls if not name.startswith("_") and not call.__doc__] == []


@pytest.mark.parametrize("name", DOCUMENTED)
def test_the_example_runs_and_prints_what_it_shows(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    example = doctest.DocTestParser().get_doctest(inspect.getdoc(DOCUMENTED[name]), {}, name, None, 0)
    failed, attempted = doctest.DocTestRunner(verbose=False).run(example)
    assert attempted
    assert not failed
