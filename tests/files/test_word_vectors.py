"""Reading a user's word vectors."""

import bz2
import gzip
import io
import random
import tracemalloc
import zipfile

import numpy as np
import pytest

import sentemb_core as se
from sentemb_core.files import archives
from sentemb_core.files.word_vectors import read_word_vectors
from sentemb_core.workspace.word_vectors import table_of, word_vectors_of
from tests.support.vector_files import BINARY, FORMS, GLOVE, TEXT, VECTORS, as_tar, as_zip


def read(content, most=None, progress=lambda *_: None):
    return read_word_vectors(io.BytesIO(content), "v.txt", most, progress)


def among_others(content):
    return {"README": b"Vectors of 2014\n", "words.txt": b"the 500\n", "__MACOSX/._v": b"0 0", "in/v.txt": content}


PACKINGS = {
    "plain": bytes,
    "gz": gzip.compress,
    "bz2": bz2.compress,
    "zip": lambda content: as_zip(among_others(content)),
    "gz-in-zip": lambda content: as_zip({"v.gz": gzip.compress(content)}),
    "tar": lambda content: as_tar(among_others(content)),
    "tar.gz": lambda content: gzip.compress(as_tar(among_others(content))),
}


@pytest.mark.parametrize(
    "content",
    [
        GLOVE,
        TEXT,
        BINARY,
        GLOVE.rstrip(),
        TEXT.replace(b"\n", b" \n"),
        b"\xef\xbb\xbf" + TEXT.replace(b"\n", b"\r\n\r\n"),
        GLOVE.replace(b" ", b"\t"),
    ],
    ids=["glove", "word2vec", "binary", "no-last-break", "fasttext", "windows", "tabs"],
)
@pytest.mark.parametrize("pack", PACKINGS.values(), ids=PACKINGS)
def test_every_format_gives_the_same_table(content, pack):
    found = read(pack(content))
    assert (found.forms, found.capped) == (FORMS, False)
    assert np.array_equal(found.vectors, VECTORS)
    assert read(pack(content), most=2).forms == FORMS[:2]


def test_the_spelling_that_is_looked_up_wins():
    found = read(b"Apple 1 1\napple 2 2\nAPPLE 3 3\nParis 4 4\nPARIS 5 5\n")
    assert (found.forms, found.vectors[:, 0].tolist(), found.merged) == (["apple", "paris"], [2, 4], 3)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (GLOVE + b"dog 0.1 0.", "Line 6 of v.txt: 2 numbers follow the word, not 3"),
        (GLOVE + b"dog 0.1 0.2 0.3 0.4\n", "Line 6 of v.txt: 4 numbers"),
        (GLOVE + b"dog 0.1 0.2 0.3 hen 1 2 3\n", "Line 6 of v.txt: 7 numbers"),
        (GLOVE + b"dog 1e-05 0.2 0.3 0.4\n", "Line 6 of v.txt: 4 numbers"),
        (GLOVE + b"dog 0.1 x 0.3\n", "Line 6 of v.txt: it does not end in 3 numbers"),
        (b"a 1 2\n\nb nan 2\n", "Line 3 of v.txt: a value is not finite"),
        (b"a 1 2\nb 1e60 2\n", "Line 2 of v.txt: a value is not finite"),
        (b"a 1 2\n" + "熊猫 1 2\n".encode("gbk") * 11, "Line 2 of v.txt: the word is not UTF-8.* 11 of the 12"),
        (b"9 3\n" + GLOVE, "Line 6 of v.txt: the file ends after 5 of the 9"),
        (b"4 3\n" + GLOVE, "Line 6 of v.txt: the header promises only 4"),
        (b"5 4\n" + GLOVE, "Line 2 of v.txt: 3 numbers"),
        (BINARY[:-5], "Entry 5 of v.txt: the file ends after 4"),
        (b"Just some prose here.\n", "Line 1 of v.txt: vectors of 0 numbers"),
        (b"a " + b"1 " * 200_000, "too long"),
        (gzip.compress(GLOVE * 50)[:-20], "cannot be read to its end"),
        (TEXT.replace(b"\n", b"\r"), "Line 1 of v.txt: its lines end in a carriage return alone"),
        (GLOVE.replace(b"\n", b"\r") * 9000, "Line 1 of v.txt: its lines end in a carriage return alone"),
        (b"", "holds no word vectors"),
        (b"\xba\x16\x4f\x2f\x0c\0\0\0", "not its .bin"),
        (b"\x80\x04a pickle", "holds no word vectors"),
        (b"<!DOCTYPE html>\n<html><body>Not found</body></html>\n", "web page"),
        (bz2.compress(GLOVE * 50)[:-20], "cannot be read to its end"),
        (as_zip({"v.txt": GLOVE})[:-30], "cannot be read to its end"),
        (as_zip({"README": b"Nothing here."}), "holds no word vectors"),
        (as_zip({"in.txt": GLOVE + b"dog 1\n"}), "Line 6 of v.txt/in.txt"),
        (as_zip({"in.txt": GLOVE}, zipfile.ZIP_BZIP2), "Unpack it"),
        (as_zip(dict.fromkeys(map(str, range(1001)), b"")), "more than 1,000 files"),
        (as_tar({"a" * 100_000: GLOVE}), "header is too long"),
        (bz2.compress(GLOVE + b"\n" * 100_000), "more than 1,000 blank lines"),
    ],
    ids=range(29),
)
def test_a_faulty_file_names_its_line(content, message):
    with pytest.raises(se.SentembError, match=message):
        read(content)


@pytest.mark.parametrize("content", [TEXT, BINARY], ids=["text", "binary"])
def test_a_word_that_is_not_utf8_is_skipped_and_counted(content, tmp_path):
    (tmp_path / "v.vec").write_bytes(content.replace("猫".encode(), b"caf\xe9"))
    table = se.read_vectors(tmp_path / "v.vec")
    assert np.array_equal(table.vectors[:4], VECTORS[[0, 2, 3, 4]])
    for each in table, table_of(word_vectors_of(table, "v.vec", 100)):
        assert str(each.notes[-1]) == "1 word was skipped for not being valid UTF-8."


@pytest.mark.parametrize("pack", [as_zip, as_tar])
def test_a_path_names_one_of_several_files_in_an_archive(pack, tmp_path):
    (path := tmp_path / "glove").write_bytes(pack({"2d.txt": b"a 1 2\n", "more/3d.txt": GLOVE}))
    table = se.read_vectors(path / "more/3d.txt")
    assert (table.dimension, table.file_name) == (3, f"{path}/more/3d.txt")
    with pytest.raises(se.SentembError, match=r"holds no file “4d\.txt”"):
        se.read_vectors(path / "4d.txt")
    if pack is as_tar:
        assert f"{path}/2d.txt: 1 word" in str(se.read_vectors(path).notes[0])
    else:
        with pytest.raises(se.SentembError, match=rf"2d.txt, more/3d.txt.*{path}/2d.txt"):
            se.read_vectors(path)


def test_a_file_that_unpacks_without_end_is_refused(monkeypatch):
    monkeypatch.setattr(archives, "_FREE_BYTES", 1_000_000)
    with pytest.raises(se.SentembError, match="more than 20 times"):
        read(bz2.compress((b"a 1 2" + b" " * 100_000 + b"\n") * 20))


def test_damage_to_an_archive_loads_or_is_refused_in_our_words():
    draw, refused = random.Random(0), 0
    packed = [as_zip(among_others(TEXT)), as_tar({"v": TEXT})[:700], bz2.compress(TEXT)]
    for _ in range(1500):
        content = bytearray(draw.choice(packed))
        content[draw.randrange(len(content))] = draw.randrange(256)
        try:
            assert np.isfinite(read(bytes(content)).vectors).all()
        except se.SentembError:
            refused += 1
    assert 500 < refused < 1500


def test_damage_of_any_kind_loads_or_is_refused_in_our_words():
    draw, refused = random.Random(0), 0
    for _ in range(1500):
        content = bytearray(draw.choice([GLOVE, TEXT, BINARY, gzip.compress(TEXT, mtime=0)]))
        for _ in range(draw.randint(1, 3)):
            at = draw.randrange(len(content))
            content[at : at + draw.randint(0, 4)] = draw.randbytes(draw.randint(0, 2))
        try:
            assert np.isfinite(read(bytes(content)).vectors).all()
        except se.SentembError:
            refused += 1
    assert 500 < refused < 1500


def test_reading_reports_progress_and_needs_less_than_twice_the_table():
    row, reports = " ".join(["0.12345"] * 300).encode(), []
    content = b"".join(b"w%d %s\n" % (number, row) for number in range(5000))
    tracemalloc.start()
    try:
        found = read(content, progress=lambda *report: reports.append(report))
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert found.vectors.nbytes < peak < 1.6 * found.vectors.nbytes
    assert reports == [(5000, 1.0)]


def test_a_method_over_own_vectors_uses_them_and_outlives_the_file(tmp_path):
    (tmp_path / "v.txt").write_bytes(GLOVE)
    se.build(vectors=se.read_vectors(tmp_path / "v.txt")).save(tmp_path / "method.zip")
    (tmp_path / "v.txt").unlink()
    found = se.load(str(tmp_path / "method.zip")).encode(["The Café theory"])
    assert found[0] == pytest.approx(VECTORS[[0, 4]].mean(0))
    with pytest.raises(se.SentembError, match="Cannot read"):
        se.read_vectors(tmp_path / "v.txt")


@pytest.mark.parametrize(
    ("name", "shape"),
    [
        ("test_glove.txt", (76, 50)),
        ("word2vec_pre_kv_c", (1750, 10)),
        ("euclidean_vectors.bin", (2747, 10)),
        ("lee_fasttext.vec", (1762, 10)),
        ("sample_w2v.txt", (1000, 100)),
    ],
)
def test_real_files(data, name, shape):
    found = read((data / "vectors" / name).read_bytes())
    assert (len(found.forms) + found.merged, found.vectors.shape[1]) == shape
