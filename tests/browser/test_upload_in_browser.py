"""Bringing data to the pages: uploads, corrections, failures, pasted prose and a data set of the hub."""

import gzip

import pyarrow as pa
from playwright.sync_api import expect
from pyarrow import parquet

from sentemb_core.files.hub.hub_datasets import STSB
from sentemb_core.paths import ASSETS

TYPED = "$a_b$ *x* :red[y] <b>z</b> ![i](x.png)"
TICKETS = f"客服工单\n\n编号;标题;正文;类别\n1;退款;{TYPED} 钱没退;退款\n2;催单;快递还没到;物流\n3;空的;;物流\n"


class DataPanel:
    def __init__(self, app):
        self.app, self.data = app, app.page.locator(".st-key-intake-data-main")
        self.uploads = 0
        self.summary, self.cells = self.data.locator("summary"), self.data.locator(".se-preview td")
        app.choose([])  # nothing to encode
        expect(app.page.get_by_text(app.say("page.no_methods"))).to_be_visible()

    def upload(self, name, content):
        """Each file gets a new box."""
        self.uploads += 1
        self.app.sidebar.locator(f".st-key-intake-file-main-{self.uploads - 1} input").set_input_files(
            {"name": name, "mimeType": "application/octet-stream", "buffer": content}
        )

    def expect(self, name, kind, **counts):
        expect(self.summary).to_contain_text(name)
        expect(self.summary).to_contain_text(self.app.say(f"intake.rows.{kind}", **counts))

    def guess(self, name):
        return self.app.page.get_by_role("combobox", name=self.app.say(f"intake.{name}"), exact=True)

    def correct(self, name, option):
        self.app.settle()
        self.app.select(self.app.say(f"intake.{name}"), option)


def test_a_file_is_previewed_corrected_and_kept_when_the_next_one_fails(visit, server):
    app = visit(server, "zh", path="corpus")
    panel = DataPanel(app)
    expect(panel.summary).to_contain_text(app.say("intake.model_labelled"))
    expect(panel.cells).to_have_count(0)

    panel.upload("*工单*.csv", TICKETS.encode("gbk"))
    panel.expect("*工单*.csv", "labelled", count=2, labels=2)
    expect(panel.summary).to_contain_text(app.say("intake.left_out", count=1))
    expect(panel.cells.nth(3)).to_have_text(f"{TYPED} 钱没退")
    for name, value in {"encoding": "GBK", "separator": "分号", "header": "第 3 行", "role.text": "正文"}.items():
        expect(panel.guess(name)).to_have_value(value)
    panel.correct("role.text", "标题")
    panel.expect("*工单*.csv", "labelled", count=3, labels=2)

    panel.correct("encoding", "UTF-8")
    expect(panel.data.get_by_role("alert")).to_contain_text(app.say("intake.kept", name="*工单*.csv"))
    panel.upload("huge.txt.gz", gzip.compress(b"a" * 200_000_001, 1))
    expect(panel.data.get_by_role("alert")).to_contain_text("sentemb embed")
    panel.expect("*工单*.csv", "labelled", count=3, labels=2)

    expect(panel.guess("data")).to_have_value("*工单*.csv")

    panel.upload("quotes.csv", b'text,label\n"Never closed,a\nFine,b\n')
    expect(panel.summary).to_contain_text(app.say("intake.unread", name="quotes.csv"))
    panel.correct("separator", app.say("separator.none"))
    panel.expect("quotes.csv", "sentences", count=3)

    app.page.get_by_role("link", name=app.say("page.evaluate"), exact=True).click()
    expect(app.page.locator(".st-key-page-evaluate summary").first).to_contain_text("quotes.csv")
    expect(panel.cells).to_have_count(0)

    panel.upload("faq.tsv", (ASSETS / "samples" / "faq-zh.tsv").read_bytes())
    app.press("intake.task.answer.retrieval")
    panel.expect("faq.tsv", "retrieval", count=101, documents=40)
    app.settle()
    app.press("intake.documents.add")
    more = {"name": "more.txt", "mimeType": "text/plain", "buffer": "游泳馆周一闭馆。\n".encode()}
    app.page.locator(".st-key-intake-file-documents-0 input").set_input_files(more)
    panel.expect("faq.tsv", "retrieval", count=101, documents=41)
    expect(app.page.locator(".st-key-notice-undo")).to_contain_text(
        app.say("data_sets.documents_added", name="faq.tsv")
    )
    app.settle()
    app.press("workspaces.undo")
    panel.expect("faq.tsv", "retrieval", count=101, documents=40)


def test_stsb_is_one_click_away_and_prose_is_split(visit, server, model_hub, tmp_path):
    for language, text in {"en": "A dog runs.", "zh": "一只狗在跑。"}.items():
        (tmp_path / language).mkdir()
        table = pa.table({"sentence1": [text] * 3, "sentence2": ["a", "b", "c"], "similarity_score": [4.5, 1, 2]})
        parquet.write_table(table.slice(1), tmp_path / language / "dev-00000-of-00001.parquet")
        parquet.write_table(table, tmp_path / language / "test-00000-of-00001.parquet")
    app = visit(server, path="evaluate")
    panel = DataPanel(app)
    app.press("intake.stsb.zh")
    expect(panel.data.get_by_role("alert")).to_contain_text("has no public data set")

    model_hub.datasets[STSB] = tmp_path
    app.press("intake.stsb.zh")
    panel.expect("zh/test", "rated-pairs", count=3)
    expect(panel.guess("role.rating")).to_have_value("similarity_score")
    expect(panel.cells).to_have_count(0)  # on Evaluate, the first rows make way for the scores
    app.settle()
    panel.summary.click()
    expect(panel.cells.nth(1)).to_have_text("一只狗在跑。")

    app.press("intake.more")
    app.press("intake.hub_list")
    app.press("intake.hub_load")
    panel.expect("en/dev", "rated-pairs", count=2)

    app.press("intake.more")
    app.page.get_by_role("textbox", name=app.say("intake.prose")).fill("Dr. Li paid $4.50. 下雨了。真的吗？")
    app.press("intake.split")
    panel.expect(app.say("intake.pasted"), "sentences", count=3)
    expect(panel.cells.nth(1)).to_have_text("Dr. Li paid $4.50.")
