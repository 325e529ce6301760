"""Choosing one of the files in a zip of word vectors, on Build."""

from playwright.sync_api import expect

from tests.support.vector_files import GLOVE, as_zip


def test_a_zip_of_several_files_asks_which_to_read(visit, server):
    app = visit(server, path="build")
    app.select("Vectors", "My own word vectors")
    content = as_zip({"README": b"Read me.", "2d.txt": b"tea 1 2\n", "*3d*.txt": GLOVE + b"caf\xe9 1 2 3\n"})
    upload = app.page.locator("[class*=st-key-vector-upload] input[type=file]")
    upload.set_input_files({"name": "glove.zip", "mimeType": "application/zip", "buffer": content})
    notes = app.page.locator(".st-key-vector-notes")
    expect(notes).to_contain_text("holds 2 files of word vectors")
    app.reload()
    with app.awaiting_run():
        app.select(app.say("vectors.member"), "*3d*.txt")
    app.press("vectors.read_member")
    expect(notes).to_contain_text("glove.zip/*3d*.txt: 5 words of 3 dimensions")
    expect(notes).to_contain_text("1 word was skipped")
    expect(notes.get_by_role("combobox")).to_have_count(0)
