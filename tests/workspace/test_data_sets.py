"""A workspace's data sets, and the form in which their rows are stored."""

import json
from dataclasses import replace

import pytest
from pydantic import ValidationError

from sentemb_core.errors import SentembError
from sentemb_core.files.source import InputFile
from sentemb_core.files.tables.collection import Collection
from sentemb_core.files.tables.layout import Choices
from sentemb_core.files.tables.stored_rows import read_rows, write_rows
from sentemb_core.paths import APP_FOLDER
from sentemb_core.runtime.access import shared_access
from sentemb_core.sharing.contents import contents
from sentemb_core.workspace import data_sets
from sentemb_core.workspace.data import Workspace
from sentemb_core.workspace.documents import from_document, to_document
from sentemb_core.workspace.parts.data_sets import MOST_DATA_SETS, DataPart, RowPicks
from sentemb_core.workspace.snapshots import formats
from sentemb_core.workspace.snapshots.capture import page_work

TABLE = "text,label,note\nred fox,a,secret one\nblue sky,b,secret two\n,b,secret three\n"
SEARCH_ROWS = (APP_FOLDER / "tests" / "samples" / "rows-format-1-search.json").read_bytes().strip()


def read(content=TABLE, name="a.csv", wanted=None, **choices):
    file = replace(data_sets.original_of(InputFile(name, content.encode()), wanted), choices=Choices(**choices))
    return data_sets.read_table(file, data_sets.table_of(file))


def stored(**fields):
    return json.dumps({"version": 1, "texts": ["a"], "lines": [1]} | fields, separators=(",", ":")).encode()


def test_the_sample_of_version_1_opens_and_is_written_again_as_it_was():
    content = (APP_FOLDER / "tests" / "samples" / "rows-format-1.json").read_bytes().strip()
    rows = read_rows(content, "mine")
    assert (rows.texts[1], rows.partners[0]) == ("一只猫，在睡觉。", 'It "ran".')
    assert (rows.lines, rows.scores) == ((2, 4), (4.5, 1.0))
    assert str(rows.notes[0]).endswith("numeric score (line 3).")
    assert write_rows(rows) == content


@pytest.mark.parametrize(
    "content",
    [
        b"",
        stored()[:-2],
        stored(texts=[], lines=[]),
        stored(texts=[" "]),
        stored(texts=["a" * 5001]),
        stored(lines=[1, 2]),
        stored(lines=["1"]),
        stored(scores=[1.0]),
        stored(partners=["b"], scores=[float("nan")]),
        stored(notes=[{"key": "page.title", "count": 1}]),
        stored(texts=["a"] * 1_000_001, lines=[1] * 1_000_001),
    ],
    ids=range(11),
)
def test_damaged_rows_are_refused(content):
    with pytest.raises(SentembError, match="damaged"):
        read_rows(content, "mine")


def test_a_shared_server_takes_fewer_rows_than_a_private_one():
    content = stored(texts=["a"] * 200_001, lines=[1] * 200_001)
    assert len(read_rows(content, "mine").texts) == 200_001
    shared_access().save_to_environment()
    with pytest.raises(SentembError, match="more than 200,000 rows"):
        read_rows(content, "mine")


def test_the_sample_of_a_search_opens_and_is_written_again_as_it_was():
    rows = read_rows(SEARCH_ROWS, "mine")
    assert (rows.kind, rows.search.judgements) == ("retrieval", ((0, 0, 2), (0, 1, 1), (1, 2, 1)))
    assert (rows.partners[2], rows.search.columns) == ("这座塔高四十米。", {"topic": ("travel", "sights")})
    assert "column “stars” holds numbers" in str(rows.open_question)
    assert write_rows(rows) == SEARCH_ROWS


@pytest.mark.parametrize(
    ("right", "wrong"),
    [
        ('"judged_documents":[0,1,2]', '"judged_documents":[0,1,4]'),
        ('"judged_documents":[0,1,2]', '"judged_documents":[0,0,2]'),
        ('"judged_documents":[0,1,2]', '"judged_documents":[0,1]'),
        ('"judged_queries":[0,0,1]', '"judged_queries":[0,0,0]'),
        ('"judged_queries":[0,0,1]', '"judged_queries":[0,1,2]'),
        ('"grades":[2,1,1]', '"grades":[2,0,1]'),
        ('"grades":[2,1,1]', '"grades":[2,1]'),
        ('"added1"', '"d2"'),
        ('"q4"', '""'),
        ('"The inn is shut."', '" "'),
        ('"travel",', ""),
        ('"topic":', "".join(f'"{n}":["a","b"],' for n in range(20)) + '"topic":'),
        ("question.retrieval_or_rated", "page.title"),
    ],
    ids=range(13),
)
def test_a_damaged_search_is_refused(right, wrong):
    with pytest.raises(SentembError, match="damaged"):
        read_rows(SEARCH_ROWS.replace(right.encode(), wrong.encode()), "mine")


def test_zeros_and_ones_that_were_chosen_as_ratings_stay_ratings():
    data_set = read("sentence1,sentence2,score\na b,c d,1\ne f,g h,0\n", task="rated")
    assert data_set.kind == data_sets.collection_of(data_set).kind == "rated-pairs"


def test_a_shared_search_has_its_documents_and_names_the_only_other_column_that_goes_with_it():
    sheet = "question,answer,team,remark\nWhen?,At six.,a,secret 1\nWho?,Farmers.,a,secret 2\nWhy?,Rain.,b,secret 3\n"
    second = data_sets.original_of(InputFile("secret.csv", b"text,remark\nThe inn is shut.,secret 4\n"))
    workspace = Workspace(page="evaluate")
    data_sets.add(workspace.data, data_sets.with_second_file(read(sheet, task="retrieval"), second)[0])
    shared, original = page_work(workspace).shared, data_sets.collection_in_use(workspace.data)
    sent = [json.dumps(shared.document.content).encode(), *(a.read() for a in shared.document.attachments.values())]
    assert b"secret" not in b"".join(sent)
    listed = {item.key: str(item) for item in contents(shared)}
    assert "3 queries and all 4 documents" in listed["has.search"]
    assert "broken down: team." in listed["has.unseen.columns"]
    link = formats.payload_of(formats.write_link(shared, "http://localhost/evaluate"))
    for arrived in (formats.read_link(link), formats.read_file(formats.write_file(shared), "f")):
        assert data_sets.collection_in_use(arrived.workspace.data).key == original.key


def test_rows_of_a_later_version_say_so():
    with pytest.raises(SentembError, match="newer version"):
        read_rows(stored(version=2), "mine")


def test_millions_of_values_are_refused_before_parsing_but_commas_in_texts_are_not(monkeypatch):
    assert len(read_rows(stored(texts=["a," * 2500] * 500, lines=[1] * 500), "mine").texts) == 500
    monkeypatch.delattr("sentemb_core.files.tables.stored_rows._StoredRows")
    with pytest.raises(SentembError, match="damaged"):
        read_rows(b'{"version":1,"lines":[' + b"0," * 7_000_000, "mine")


def test_a_data_set_comes_back_with_its_notes_choices_and_picks():
    workspace = Workspace()
    data_id = data_sets.add(workspace.data, read(separator=",", header=1, columns={"text": "1"}))
    data_sets.pick(workspace.data, data_id, focus=1, selected=(0, 1), confusion=("a", "b"))
    data = from_document(to_document(workspace)).data
    assert data == workspace.data
    rows = data_sets.collection_in_use(data)
    assert (rows.name, rows.texts, rows.labels) == ("a.csv", ("red fox", "blue sky"), None)
    assert [str(note) for note in rows.notes] == ["1 row was left out for lack of a sentence (line 4)."]


@pytest.mark.parametrize("choices", [{"encoding": "punycode"}, {"separator": "ab"}, {"header": -1}])
def test_stored_choices_that_no_page_offers_are_refused(choices):
    workspace = Workspace()
    data_id = data_sets.add(workspace.data, read())
    document = to_document(workspace)
    document.content["data"]["sets"][data_id]["original"]["choices"] |= choices
    with pytest.raises(ValidationError):
        from_document(document)


def test_the_same_file_is_listed_once_and_a_changed_one_gets_another_name():
    data = DataPart()
    first = data_sets.add(data, read())
    data_sets.add(data, read(TABLE.replace("secret", "other")))  # only a column that is not in use differs
    assert data_sets.add(data, read(name="copy.csv")) == first == data.in_use["main"]
    assert [each.name for each in data.sets.values()] == ["a.csv", "a.csv (2)"]


def test_a_file_joins_the_data_set_that_has_its_rows_and_no_file():
    data = DataPart()
    first = data_sets.add(data, replace(read(), original=None, name="Mine"))
    assert data_sets.add(data, read()) == first
    assert (data.sets[first].name, data.sets[first].original) == ("Mine", read().original)


def test_a_file_that_train_read_without_its_scores_is_read_anew_for_evaluate():
    data, pairs = DataPart(), "sentence1,sentence2,score\na b,c d,4.5\ne f,g h,1.5\n"
    data_sets.add(data, read(pairs, wanted="pairs"), "train-pairs")
    assert data_sets.find_file(data, read(pairs).original) is None


def test_a_full_list_refuses_a_new_data_set_and_drops_none():
    data = DataPart()
    ids = [data_sets.add(data, data_sets.data_set_of(Collection("n", (str(n),), (1,)))) for n in range(MOST_DATA_SETS)]
    with pytest.raises(SentembError, match="already has 20 data sets"):
        data_sets.add(data, read())
    assert (list(data.sets), data.in_use["main"]) == (ids, ids[-1])


def test_picks_outlast_another_label_column_but_not_other_sentences():
    data = DataPart()
    data_id = data_sets.add(data, read())
    data_sets.pick(data, data_id, focus=1)
    data_sets.correct(data, data_id, read(columns={"text": "1", "label": "3"}))
    assert data_sets.picks(data).focus == 1
    data_sets.correct(data, data_id, read(columns={"text": "3"}))
    assert data_sets.picks(data) == RowPicks()


def test_only_the_columns_on_screen_are_shared():
    data, recipient = DataPart(), DataPart()
    data.sources.prose = "secret prose"
    data_sets.add(data, read("text\nsecret sentence\n"))
    data_id = data_sets.add(data, read(name="secret.csv"))
    data_sets.rename(data, data_id, "Public")
    data_sets.pick(data, data_id, focus=1)
    document = to_document(Workspace(data=data_sets.for_sharing(data)))
    (attachment,) = document.attachments.values()
    assert b"secret" not in attachment.read() + json.dumps(document.content).encode()
    for _ in range(2):
        data_sets.receive(recipient, from_document(document).data)
    assert (len(recipient.sets), data_sets.picks(recipient).focus) == (1, 1)
    assert data_sets.collection_in_use(recipient).texts == ("red fox", "blue sky")
