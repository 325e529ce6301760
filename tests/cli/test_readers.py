"""The files that people really bring: each form gives the same sentences, or a message that names the fault."""

import gzip

import pytest

from sentemb_core import SentembError
from sentemb_core.files import decoding
from sentemb_core.files.sentences import read_pairs, read_sentences

SENTENCES = ['She said, "no", twice.', "007", "NA", "2024-01-02", "The café; it opens."]
ROWS = '1,"She said, ""no"", twice.",a\n2,007,b\n3,NA,c\n4,2024-01-02,d\n5,The café; it opens.,e\n'
TABLE = "id,text,label\n" + ROWS
TYPED = "\n".join(SENTENCES) + "\n"
QUOTED = TYPED.replace(SENTENCES[0], '"She said, ""no"", twice."')

PAIRS = [("A dog runs.", "Well, it ran.", 4.5), ("我喜欢喝茶。", "1.0", -0.25), ("Go.", "Stop.", 1.0)]
RATED = 'A dog runs.,"Well, it ran.",4.5\n我喜欢喝茶。,1.0,-0.25\nGo.,Stop.,1\n'
HEADING = "sentence1,sentence2,score\n"


@pytest.fixture
def told():
    return []


@pytest.fixture
def read(tmp_path, told):
    def read(content, name="file.csv", columns=None, encoding=None, reader=read_sentences):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return reader(tmp_path / name, columns, encoding, lambda message: told.append(str(message)))

    return read


TABLES = {
    "clean": TABLE,
    "windows": TABLE.replace("\n", "\r\n").encode("cp1252"),
    "old mac": TABLE.replace("\n", "\r"),
    "utf-16 without a mark": TABLE.encode("utf-16-le"),
    "title": "Sentences\n\n" + TABLE,
    "heading in capitals": "ID, Text ,Label\n" + ROWS,
    "empty rows": TABLE.replace("\n2", "\n\n,,\n  \n2"),
    "joined files": TABLE.replace("\n3", "\nid,text,label\n3"),
    "excel's hint": "sep=,\n" + TABLE,
    "markdown fence": f"```csv\n{TABLE}```\n",
    "padded with NUL": TABLE.replace("007", "007\0\0\0"),
    "tabs": "id\ttext\n" + "".join(f"1\t{sentence}\n" for sentence in SENTENCES),
    "one column": "text\n" + QUOTED,
    "one column, not quoted": "text\n" + TYPED,
    "one column, no heading": QUOTED,
    "one column, neither": TYPED,
    "one column under a title": "My report\n\ntext\n" + QUOTED,
    "one column under comments": "# exported today\ntext\n" + QUOTED,
    "one column padded with NUL": "text\n" + QUOTED.replace("007", "007\0"),
}


@pytest.mark.parametrize("form", TABLES)
def test_each_form_of_a_table_gives_the_same_sentences(read, form):
    assert read(TABLES[form]) == SENTENCES


def test_a_text_file_holds_one_sentence_a_line(read):
    lines = ["text", '"Quoted," she said.', "a,b", "c\td", '"unclosed']
    assert read("\n \n".join(lines), "file.txt") == lines


def test_one_column_loses_no_sentence(read):
    lines = ['"Well," she said.', "Yes, please.", "No, thanks.", "Oh, well.", "text"]
    assert read("\n".join(["text", *lines])) == lines
    assert read("First.\ntext\nLast.") == ["First.", "text", "Last."]
    assert read('text\n"Two\nlines"\nOne.') == ["Two\nlines", "One."]


def test_a_stray_quotation_mark_in_tsv_swallows_nothing(read):
    assert read('id\ttext\n1\t"Open\n2\tPlain\n3\tShut"\n', "file.tsv") == ['"Open', "Plain", 'Shut"']


def test_gzip_is_unpacked(read):
    assert read(gzip.compress(TABLE.encode()), "FILE.CSV.GZ") == SENTENCES


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-be", "utf-32", "gbk"])
def test_chinese_in_any_encoding(read, told, encoding):
    assert read("文本,标签\n我喜欢喝茶。,饮食\n熊猫爱睡觉,动物\n".encode(encoding)) == ["我喜欢喝茶。", "熊猫爱睡觉"]
    assert any("is not UTF-8; read as" in message for message in told) == (encoding in ("utf-16-be", "gbk"))


def test_traditional_chinese_in_big5(read):
    lines = ["我們喜歡在週末一起喝茶。", "熊貓最愛睡覺，也愛吃竹子。"]
    assert read("\n".join(lines).encode("big5"), "file.txt") == lines


def test_a_named_encoding_is_obeyed(read):
    assert read("Я люблю чай".encode("cp1251"), "file.txt", encoding="cp1251") == ["Я люблю чай"]


@pytest.mark.parametrize(("content", "column"), [(TABLE, "2"), (ROWS, "2"), ("id,Body,label\n" + ROWS, "body")])
def test_a_column_by_number_or_by_heading(read, content, column):
    assert read(content, "file.txt", column) == SENTENCES  # the number 2 is also a row's id


def test_guesses_about_the_heading_are_told(read, told):
    read("Title\n\n" + TABLE)
    read(TYPED)
    assert told[0].startswith("Line 3 of")
    assert told[1].startswith("No heading was recognised")


@pytest.mark.parametrize(
    ("content", "options", "message"),
    [
        ("", {}, "holds no sentences"),
        ("id,text\n", {}, "holds no sentences"),
        (ROWS, {}, "Cannot tell which columns.*--column"),
        (TABLE, {"columns": "body"}, r"no column “body”.*id \| text \| label"),
        (TABLE, {"columns": "9"}, "no column “9”"),
        (TABLE + "6,Yes, please.,f\n", {}, "Line 7 .* has 4 cells"),
        (TABLE + '6,"Never closed,f\n7,Fine.,g\n', {}, "Line 7 .* not valid CSV"),
        (b"PK\x03\x04", {"name": "file.xlsx"}, "Save it as CSV"),
        ('["a"]', {"name": "file.json"}, "not plain text"),
        (b"\x93NUMPY\x01\0\0\0\0\0", {}, "not plain text"),
        (gzip.compress(TABLE.encode())[:30], {}, "Cannot read"),
        (b"caf\xe9", {"encoding": "utf-8"}, "not valid utf-8"),
        ("a", {"encoding": "unheard-of"}, "--encoding"),
    ],
    ids=lambda value: repr(value)[-24:],
)
def test_faults_are_named(read, content, options, message):
    with pytest.raises(SentembError, match=message):
        read(content, **options)


def test_the_size_limit_counts_unpacked_bytes(read, monkeypatch):
    monkeypatch.setattr(decoding, "MAX_MB", 1)
    with pytest.raises(SentembError, match="more than 1 MB"):
        read(gzip.compress(b"a\n" * 500_001), "file.txt.gz")


RATED_TABLES = {
    "clean": HEADING + RATED,
    "no heading": RATED,
    "no heading, separators at the end": RATED.replace("\n", ",\n"),
    "title and capitals": "Ratings, 2024\n\nSentence 1,Sentence_2,SCORE\n" + RATED,
    "decimal commas": "A dog runs.;Well, it ran.;4,5\n我喜欢喝茶。;1.0;\u22120,25\nGo.;Stop.;１\n",
    "other order": "分数\t句子2\tid\t句子1\n" + "".join(f"{score}\t{b}\t7\t{a}\n" for a, b, score in PAIRS),
}


@pytest.mark.parametrize("form", RATED_TABLES)
def test_each_form_of_rated_pairs_gives_the_same_pairs(read, form):
    assert read(RATED_TABLES[form], reader=read_pairs) == PAIRS


@pytest.mark.parametrize("columns", [["b", "a", "gold"], ["b", "1", "3"], ["2", "1", "3"]])
def test_the_columns_of_pairs_can_be_named(read, columns):
    assert read("a,b,gold\n" + RATED, columns=columns, reader=read_pairs) == [(b, a, score) for a, b, score in PAIRS]


def test_rows_without_a_score_are_left_out_by_line(read, told):
    assert read(HEADING + "a,b,\n" + RATED + "\na,b,n/a\na,b,nan\n,b,3\na,b\n", reader=read_pairs) == PAIRS
    assert told[-1].endswith("5. Lines: 2, 7, 8, 9, 10.")
    with pytest.raises(SentembError, match="no row with two sentences and a numeric score"):
        read(HEADING + "a,b,high\n", reader=read_pairs)
