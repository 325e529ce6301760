"""Reading sentence vectors that were computed elsewhere."""

import gzip
import io
import json
import pickle
import random
import tracemalloc

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest
import torch
from pyarrow import parquet
from scipy import sparse

import sentemb_core as se
from sentemb_core.cli.main import main
from sentemb_core.files.sentence_vectors import read_vector_path, read_vector_uploads
from sentemb_core.files.source import InputFile
from sentemb_core.files.tables.layout import Choices
from sentemb_core.files.tables.reader import collect
from sentemb_core.files.tables.table import Table
from sentemb_core.files.vector_arrays import checked_vectors

TEXTS = ["The cat sat, then slept.", "我喜欢喝茶。", "Prices rose again."]
VECTORS = np.array([[1, 2], [3, 4], [5, 6]], np.float32)
LINES = "\n".join(TEXTS).encode() + b"\n"
NUMBERS = b"1\t2\n3\t4\n5\t6\n"


def npy(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def jsonl(**columns):
    rows = zip(*columns.values(), strict=True)
    return "".join(json.dumps(dict(zip(columns, row, strict=True))) + "\n" for row in rows).encode()


def as_parquet(**columns):
    parquet.write_table(pa.table(columns), file := io.BytesIO())
    return file.getvalue()


def in_folder(folder, files):
    for name, content in files.items():
        (folder / name).write_bytes(content)
    return folder / next(iter(files))


def pairs(found):
    assert found.vectors.dtype == np.float32
    assert all(note.render("zh") for note in found.notes)
    return list(zip(found.texts, found.vectors.tolist(), strict=True))


EXPECTED = list(zip(TEXTS, VECTORS.tolist(), strict=True))
TABLE = pd.DataFrame({"id": [7, 8, 9], "Sentence": TEXTS}).to_csv(index=False).encode("gb18030")
FILES = {
    "npy": {"v.npy": npy(VECTORS), "v.txt": LINES},
    "float16": {"v.npy": npy(VECTORS.astype("f2")), "texts.txt": LINES},
    "big-endian": {"v.npy": npy(VECTORS.astype(">f8")), "V.CSV": TABLE},
    "int8": {"v.npy": npy(VECTORS.astype("i1")), "metadata.tsv": LINES},
    "fortran": {"v.1.npy": npy(np.asfortranarray(VECTORS)), "v.1.jsonl": jsonl(text=TEXTS)},
    "gzipped": {"v.npy.gz": gzip.compress(npy(VECTORS)), "v.txt.gz": gzip.compress(LINES)},
    "tabs-in-txt": {"v.npy": npy(VECTORS), "v.txt": b"text\tlabel\n" + LINES.replace(b"\n", b"\ta\n")},
    "jsonl": {"v.jsonl.gz": gzip.compress(jsonl(id=[1, 2, 3], was=TEXTS, emb=VECTORS.tolist()))},
    "json": {"v.json": json.dumps([{"text": text, "e": {"v": row}} for text, row in EXPECTED]).encode()},
    "token-ids": {"v.jsonl": jsonl(text=TEXTS, ids=[[1], [2, 3], [4]], e=VECTORS.tolist())},
    "parquet": {"v.parquet": as_parquet(ids=[[1], [2, 3], [4]], e=VECTORS.tolist(), was=TEXTS)},
    "fixed-size": {"v.parquet": as_parquet(text=TEXTS, e=pa.array(VECTORS.tolist(), pa.list_(pa.float32(), 2)))},
    "no-text-column": {"v.parquet": as_parquet(id=[1, 2, 3], e=VECTORS.tolist()), "v.txt": LINES},
    "projector": {"vectors.tsv": NUMBERS, "metadata.tsv": LINES},
    "by-metadata": {"metadata.tsv": LINES, "tensors.tsv": NUMBERS.replace(b"\n", b",0\t\r\n")},
    "headed": {
        "v.metadata.tsv": b"kind\twas\n" + b"".join(b"a\t" + t.encode() + b"\n" for t in TEXTS),
        "v.tsv": NUMBERS,
    },
    "quoted-as-by-r": {"v.tsv": NUMBERS, "v.metadata.tsv": "".join(f'"{text}"\n' for text in TEXTS).encode()},
    "spaces": {"v.tsv": NUMBERS.replace(b"\t", b" "), "v.txt": LINES},
    "only-labels": {"v.jsonl": jsonl(label=["a", "b", "a"], e=VECTORS.tolist()), "v.txt": LINES},
    "needless-heading": {"v.tsv": NUMBERS, "v.metadata.tsv": b"text\n" + LINES},
}


@pytest.mark.parametrize("files", FILES.values(), ids=FILES)
def test_every_format_gives_the_same_vectors(files, tmp_path):
    assert pairs(read_vector_path(in_folder(tmp_path, files))) == EXPECTED
    assert pairs(read_vector_uploads(files)) == EXPECTED
    assert pairs(read_vector_uploads(dict(reversed(files.items())))) == EXPECTED


@pytest.mark.parametrize("labels", [None, ["x", "y", "x", "y", "x"]])
@pytest.mark.parametrize(
    ("method", "out"),
    [("mean", "s.npy"), ("mean", "o.parquet"), ("mean", "o.tsv"), ("tfidf", "o.parquet"), ("tfidf", "o.tsv")],
)
def test_what_embed_writes_reads_back(method, out, labels, tmp_path):
    texts = ["text", '"Tea"', '"It rains, he said.', "007", "我喜欢喝茶。"]
    frame = pd.DataFrame({"text": texts} | ({"label": labels} if labels else {}))
    frame.to_csv(tmp_path / "s.csv", index=False)
    main(["embed", str(tmp_path / "s.csv"), "--method", method, "--out", str(tmp_path / out)])
    found, expected = read_vector_path(tmp_path / out), se.load(method)
    expected = expected.fit(texts).encode(texts).toarray() if method == "tfidf" else expected.encode(texts)
    assert (found.texts, found.labels) == (texts, labels)
    assert found.vectors == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(
    ("name", "content", "rows"),
    [
        ("v.txt", b"One cat.\n\nTwo dogs.\n\n", [0, 1]),
        ("v.txt", b"One cat.\n\nTwo dogs.\n\n", [0, None, 1]),
        ("v.txt", b"One cat.\n\nTwo dogs.\n\n", [0, None, 1, None]),
        ("v.metadata.tsv", b" \nOne cat.\nTwo dogs.\n", [None, 0, 1]),
        ("v.csv", b"id,text\n1,One cat.\n2,\n\n3,Two dogs.\n", [0, 1]),
        ("v.csv", b"id,text\n1,One cat.\n2,\n\n3,Two dogs.\n", [0, None, 1]),
        ("v.csv", b"id,text\n1,One cat.\n2,\n\n3,Two dogs.\n", [0, None, None, 1]),
        ("v.jsonl", jsonl(text=["One cat.", None, "Two dogs."]), [0, None, 1]),
    ],
)
def test_blank_rows_never_shift_the_vectors(name, content, rows):
    found = read_vector_uploads({"v.npy": npy(np.array([[row] for row in rows], float)), name: content})
    assert pairs(found) == [("One cat.", [0]), ("Two dogs.", [1])]
    assert {note.key for note in found.notes} & {"file.blank_texts", "file.blank_without_vector"}


@pytest.mark.parametrize(("name", "write"), [("v.jsonl", jsonl), ("v.parquet", as_parquet)])
def test_a_row_without_a_text_goes_with_its_vector(name, write):
    content = write(text=[None, " One cat. ", "", "Two dogs."], e=[None, [1.0], [2.0], [3.0]], label=list("abcd"))
    found = read_vector_uploads({name: content})
    assert (pairs(found), found.labels) == ([("One cat.", [1]), ("Two dogs.", [3])], ["b", "d"])


def test_the_table_reader_gives_the_same_texts_from_a_file_with_vectors():
    texts, vectors = [" Tea ", "007", "a\0b", "Milk"], (np.arange(32).reshape(4, 8) * 1.5e-7 + 1e-9).tolist()
    table = Table(InputFile("v.jsonl", content := jsonl(e=vectors, was=texts)), Choices())
    table.detect_layout()
    assert list(collect(table).texts) == read_vector_uploads({"v.jsonl": content}).texts == ["Tea", "007", "ab", "Milk"]


def test_the_callers_texts_are_the_last_resort(tmp_path):
    path = in_folder(tmp_path, {"v.npy": npy(VECTORS), "other.txt": LINES, "v.tsv": NUMBERS})
    assert pairs(read_vector_path(path, ["a ", "", "c"])) == [("a", [1, 2]), ("c", [5, 6])]
    with pytest.raises(se.SentembError, match="3 vectors for 2 texts"):
        read_vector_path(path, ["a", "b"])
    with pytest.raises(se.SentembError, match=r"Put the texts.* in v\.txt"):
        read_vector_path(path)
    in_folder(tmp_path, {"texts.txt": b"x y\ny z\nz x\n"})
    assert read_vector_path(path, TEXTS).texts == ["x y", "y z", "z x"]
    in_folder(tmp_path, {"v.txt": LINES, "v.json": b'{"model": "mine"}', "v.metadata.tsv": LINES})
    assert read_vector_path(path).texts == TEXTS
    in_folder(tmp_path, {"v.jsonl": jsonl(text=TEXTS[::-1])})
    with pytest.raises(se.SentembError, match=r"they differ: .*v\.jsonl, .*v\.txt"):
        read_vector_path(path)


def huge_npy(shape):
    np.lib.format.write_array_header_1_0(file := io.BytesIO(), {"descr": "<f4", "fortran_order": False, "shape": shape})
    return file.getvalue()


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"v.npy": npy(VECTORS[:2]), "v.txt": LINES}, "holds 2 vectors, but v.txt holds 3 texts"),
        ({"v.tsv": NUMBERS, "m.tsv": LINES + b"More.\n"}, "holds 3 vectors, but m.tsv holds 4 texts"),
        ({"v.npy": npy(VECTORS), "v.txt": b"text\nOne cat.\n\nTwo dogs.\n"}, "in two ways"),
        ({"v.npy": npy(VECTORS), "v.csv": b"text\nOne cat.\n\nTwo dogs.\n"}, "in two ways"),
        ({"v.npy": npy(VECTORS), "v.csv": b"utt\nOne cat.\n\nTwo dogs.\n"}, "in two ways"),
        ({"v.tsv": NUMBERS, "metadata.tsv": b"One.\nTwo.\nThree\tfour.\n"}, "Line 3 of metadata.tsv has more cells"),
        ({"v.tsv": b"1\t2\n3\n5\t6\n"}, "row 2 has 1 number, and the rows before it have 2"),
        ({"v.tsv": b"1\t2\n3\t4 000\n"}, "Row 2 .* not a list of numbers"),
        ({"v.tsv": b"1\t2\n3\tx\n5\t6\n"}, "Row 2 .* not a list of numbers"),
        ({"v.jsonl": jsonl(text=TEXTS, e=[[1], [2], [3, 4]])}, "row 3 has 2 numbers"),
        ({"v.jsonl": jsonl(text=TEXTS, e=[[1], [float("nan")], [3]])}, "Row 2 .* NaN"),
        ({"v.jsonl": jsonl(text=TEXTS, e=[[1], [[2, 3]], [3]])}, "Row 2 .* not a list of numbers"),
        ({"v.parquet": as_parquet(text=TEXTS, e=[[1.0], None, [3.0]])}, "Row 2 .* missing"),
        ({"v.parquet": as_parquet(text=TEXTS, e=[[1], [2], [None]])}, "Row 3 .* missing"),
        ({"v.jsonl": jsonl(text=TEXTS, a=VECTORS.tolist(), b=VECTORS.tolist())}, "could be the vectors: a, b"),
        ({"v.parquet": as_parquet(text=TEXTS, a=list(VECTORS), b=list(VECTORS))}, "could be the vectors: a, b"),
        ({"v.npy": npy(np.array([[1], [2, 3]], object))}, "never loaded"),
        ({"v.npy": pickle.dumps(VECTORS)}, "No sentence vectors"),
        ({"v.npy": npy(VECTORS)[:-3]}, "not a valid NumPy file"),
        ({"v.npy": npy(VECTORS[None])}, r"shape \(1, 3, 2\)"),
        ({"v.npy": npy(np.array([["a"]]))}, "not an array of real numbers"),
        ({"v.npy": b"<!DOCTYPE html>\n<html></html>"}, "web page"),
        ({"v.npy": npy(VECTORS), "v.tsv": NUMBERS}, "Both files hold vectors"),
        ({"metadata.tsv": LINES}, "No sentence vectors"),
        ({}, "0 files were given"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_faulty_file_is_refused_with_its_cause(files, message):
    with pytest.raises(se.SentembError, match=message) as caught:
        read_vector_uploads(files)
    assert caught.value.render("zh")


def test_what_is_past_a_limit_is_refused_in_little_memory():
    zeros = pa.FixedSizeListArray.from_arrays(pa.array(np.zeros(1_000_000, "i1")), 10_000)
    with parquet.ParquetWriter(bomb := io.BytesIO(), pa.schema({"e": zeros.type})) as writer:
        for _ in range(51):
            writer.write_table(pa.table({"e": zeros}))
    refused = [
        ("v.npy", huge_npy((10**12, 384)), "200,000 rows"),
        ("v.npy", huge_npy((100_000, 4096)), "200 MB"),
        ("v.npy", huge_npy((1, 10**12)), "1,000,000 dimensions"),
        ("v.parquet", bomb.getvalue(), "200 MB"),
        (
            "v.tsv.gz",
            gzip.compress(b"0\t" * 500 + b"\n") + gzip.compress((b"0\t" * 500 + b"\n") * 1000) * 201,
            "200 MB",
        ),
    ]
    tracemalloc.start()
    try:
        for name, content, message in refused:
            with pytest.raises(se.SentembError, match=message):
                read_vector_uploads({name: content})
        assert tracemalloc.get_traced_memory()[1] < 20_000_000
    finally:
        tracemalloc.stop()


@pytest.mark.filterwarnings("ignore")  # NumPy warns about some damaged headers before it refuses them
def test_damage_of_any_kind_loads_or_is_refused_in_our_words():
    draw, refused = random.Random(0), 0
    for _ in range(600):
        files = dict(draw.choice(list(FILES.values())))
        content = bytearray(files[name := draw.choice(list(files))])
        at = draw.randrange(len(content))
        content[at : at + draw.randint(0, 3)] = draw.randbytes(draw.randint(0, 2))
        try:
            found = read_vector_uploads(files | {name: bytes(content)})
        except se.SentembError:
            refused += 1
        else:
            assert len(found.texts) == len(found.vectors)
            assert np.isfinite(found.vectors).all()
    assert 100 < refused < 600


@pytest.mark.parametrize(
    "make",
    [
        lambda: VECTORS,
        VECTORS.tolist,
        lambda: iter(VECTORS),
        lambda: sparse.csr_matrix(VECTORS),
        lambda: torch.tensor(VECTORS, requires_grad=True).bfloat16(),
        lambda: list(torch.tensor(VECTORS, requires_grad=True)),
        lambda: pd.Series(list(VECTORS)),
        lambda: pd.DataFrame(VECTORS, dtype=object),
    ],
)
def test_any_array_becomes_a_float32_copy(make):
    found = checked_vectors(make(), 3, "mine")
    assert (type(found), found.dtype, found.tolist()) == (np.ndarray, np.float32, VECTORS.tolist())
    assert not np.shares_memory(found, VECTORS)


@pytest.mark.parametrize(
    ("vectors", "message"),
    [
        (VECTORS, "mine gave 3 vectors for 2 texts"),
        ([], "mine gave 0 vectors for 2 texts"),
        ([[1, 2], [3]], "row 2 has 1 number"),
        ([[1], ["2"]], "Row 2 .* not a list of numbers"),
        ([[1], None], "Row 2 .* not a list of numbers"),
        ([[1], 2], "the shape"),
        ([1, 2], r"shape \(2,\)"),
        ([[], []], r"shape \(2, 0\)"),
        (np.zeros((2, 3, 4)), r"shape \(2, 3, 4\)"),
        (None, "not an array of real numbers"),
        ({"embeddings": [[1], [2]]}, "not an array of real numbers"),
        (np.ones((2, 2), complex), "not an array of real numbers"),
        ([[1], [np.inf]], "Row 2 .* infinite"),
        ([[1], [1e20]], "Row 2 .* so large"),
        (sparse.csr_matrix((2, 10**9)), "more than 2,000 MB"),
    ],
)
def test_unusable_vectors_are_refused(vectors, message):
    with pytest.raises(se.SentembError, match=message):
        checked_vectors(vectors, 2, "mine")
