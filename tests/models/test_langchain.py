"""A method as LangChain's embeddings."""

import asyncio
import subprocess
import sys

import pytest
from langchain_core.embeddings import Embeddings
from langchain_core.vectorstores import InMemoryVectorStore
from pydantic import ConfigDict, TypeAdapter

import sentemb_core as se
from tests.support.common import assert_close, ready

DOCUMENTS = ["Bills are sent each month.", "Error E417 means overheating.", "The shop opens at nine."]


@pytest.mark.parametrize("name", ["sif", "tfidf"])
def test_a_vector_store_finds_what_the_method_finds(name):
    method, query = ready(name, DOCUMENTS), "When does the shop open?"
    store = InMemoryVectorStore.from_texts(DOCUMENTS, method)
    ((document, score),) = store.similarity_search_with_score(query, k=1)
    assert document.page_content == DOCUMENTS[2]
    assert score == pytest.approx(method.search([query], DOCUMENTS, 1).scores[0, 0], abs=1e-5)
    assert {type(number) for number in method.embed_query(query)} == {float}


def test_the_async_calls_give_the_same():
    async def search():
        store = await InMemoryVectorStore.afrom_texts(DOCUMENTS, se.load("sif"))
        return await store.asimilarity_search("invoices", k=1)

    assert [document.page_content for document in asyncio.run(search())] == DOCUMENTS[:1]


def test_queries_and_documents_get_their_prompts(bert):
    method = se.load(f"hf:{bert}", query_prompt="red: ", document_prompt="the dog: ")
    assert_close(method.embed_documents(iter(DOCUMENTS)), method.encode([f"the dog: {text}" for text in DOCUMENTS]))
    assert_close([method.embed_query("tea")], method.encode(["red: tea"]))


def test_a_field_that_wants_embeddings_takes_a_method():
    method = se.load("mean")
    assert TypeAdapter(Embeddings, config=ConfigDict(arbitrary_types_allowed=True)).validate_python(method) is method
    assert not isinstance(se.hybrid("bm25", "sif"), Embeddings)


def test_langchain_is_not_imported_and_may_be_imported_later():
    script = """
import sys, sentemb_core as se
method = se.load("one-hot").fit(["red fox"])
method.embed_query("fox")
print("langchain_core" in sys.modules, end=" ")
from langchain_core.embeddings import Embeddings
print(isinstance(method, Embeddings), end="")
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False True"


def test_warnings_and_errors_reach_the_caller():
    method = se.load("sif")
    for call, given in ((method.embed_query, "?!"), (method.embed_documents, ["tea", "?!"])):
        with pytest.warns(se.SentembWarning, match="no words") as caught:
            call(given)
        assert [warning.filename for warning in caught] == [__file__]
    assert method.embed_documents([]) == []
    with pytest.raises(se.SentembError, match="got str"):
        method.embed_documents("tea")
    with pytest.raises(se.SentembError, match="list"):
        method.embed_query(["tea"])
    with pytest.raises(se.SentembError, match="must be fitted first"):
        InMemoryVectorStore.from_texts(DOCUMENTS, se.load("tfidf"))
