"""The catalogue lists every method under its fixed id. Display names are in `assets/text`, under `method.<id>`."""

from dataclasses import replace
from difflib import get_close_matches

from sentemb_core.catalogue.entry import HUB_PREFIX, Entry
from sentemb_core.catalogue.formulas import stacked
from sentemb_core.catalogue.trained_entries import TRAINED
from sentemb_core.errors import user_error
from sentemb_core.models.recipe import Recipe, Step, pretrained, step
from sentemb_core.text.prompts import E5_PROMPTS


def _counts(*adjustments: Step, binary: bool = False, idf: bool = False, ngrams: int = 1) -> Recipe:
    return Recipe(
        tokens=step("words", ngrams=[1, ngrams]),
        vectors=step("one-hot"),
        pooling=step("counts", binary=binary, idf=idf, unit_length=idf and not binary),
        adjustments=adjustments,
    )


def _pool(name: str, *adjustments: Step, **settings: object) -> Recipe:
    return Recipe(pooling=step(name, **settings), adjustments=adjustments)


def _model(name: str, recipe: Recipe, formula: str, languages: tuple[str, ...], download_mb: int) -> Entry:
    paper = "Reimers & Gurevych 2019" if recipe.follows_model else "Devlin et al. 2019"
    return Entry(name, "pretrained", recipe, paper, languages, download_mb, own_formula=formula)


_CLS = r"s=h_{\mathrm{[CLS]}}"
_MEAN_STATE = r"s=\frac1n\sum_i h_i"
_UNIT_MEAN_STATE = r"s=\frac{\sum_i h_i}{\lVert\sum_i h_i\rVert}"
_POOLED_STATES = r"s=\mathrm{pool}(h_1,\dots,h_n)"
_BERT_EN, _BERT_ZH = "google-bert/bert-base-uncased", "google-bert/bert-base-chinese"
_MINILM, _MPNET = "sentence-transformers/all-MiniLM-L6-v2", "sentence-transformers/all-mpnet-base-v2"
MULTILINGUAL_MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"
# Its model card advises the query prompt for tasks in which both texts are of the same kind.
_E5_SMALL = pretrained(
    "intfloat/e5-small-v2", prompt=E5_PROMPTS.query, query_prompt=E5_PROMPTS.query, document_prompt=E5_PROMPTS.document
)
POCKET = Entry(
    "pocket-transformer",
    "pretrained",
    Recipe(
        vectors=step("table", table="both"),
        encoders=(step("word-updates", rows=8700), step("pocket", layers=3, heads=8, hidden=512)),
        pooling=step("mean"),
    ),
    trained=True,
    own_formula=stacked(r"h_i=Ux_i+W\,\mathrm{Transformer}(x)_i", _MEAN_STATE),
)

CATALOGUE = (
    Entry("one-hot", "counts", _counts(binary=True)),
    Entry("tf", "counts", _counts()),
    Entry("idf", "counts", _counts(binary=True, idf=True)),
    Entry("tfidf", "counts", _counts(idf=True)),
    Entry(
        "tfidf-ngram",
        "counts",
        _counts(idf=True, ngrams=2),
        own_formula=stacked(r"s_g\propto c_g\,\mathrm{idf}(g)", r"g=w_i\ \vert\ (w_i,w_{i+1})"),
    ),
    Entry(
        "bm25",
        "counts",
        replace(_counts(), pooling=step("bm25", k1=1.5, b=0.75)),
        "Robertson & Zaragoza 2009",
    ),
    Entry("lsa", "counts", _counts(step("lsa", dimensions=100), idf=True), "Deerwester et al. 1990"),
    Entry("mean", "pooling", _pool("mean")),
    Entry("max", "pooling", _pool("max")),
    Entry("min", "pooling", _pool("max", sides=["min"])),
    Entry("max-min", "pooling", _pool("max", sides=["max", "min"])),
    Entry("last", "pooling", _pool("last")),
    Entry("min-variance", "pooling", _pool("min-variance")),
    Entry("power-pool", "pooling", _pool("power-pool", power=2)),
    Entry("log-sum-exp", "pooling", _pool("log-sum-exp", sharpness=4)),
    Entry("tf-mean", "weighted", _pool("tfidf-mean", tf=True, idf=False)),
    Entry("idf-mean", "weighted", _pool("tfidf-mean", tf=False, idf=True)),
    Entry("tfidf-mean", "weighted", _pool("tfidf-mean", tf=True, idf=True)),
    Entry("sif", "weighted", _pool("sif", step("remove-components", count=1), a=1e-3), "Arora, Liang & Ma 2017"),
    Entry(
        "usif",
        "weighted",
        _pool("usif", step("remove-components", count=5, by_variance=True), sentence_length=11),
        "Ethayarajh 2018",
    ),
    Entry("power-mean", "weighted", _pool("power-means", powers=[1, "max", "min", 3]), "Rücklé et al. 2018"),
    Entry("disc", "weighted", _pool("disc", order=2), "Arora, Khodak, Saunshi & Vodrahalli 2018"),
    Entry("ahash", "hashes", _pool("average-hash", side=8)),
    Entry("dhash", "hashes", _pool("difference-hash", side=8)),
    Entry("phash", "hashes", _pool("perceptual-hash", side=8)),
    Entry("whash", "hashes", _pool("wavelet-hash", side=8)),
    Entry(
        "static-distilled",
        "pretrained",
        Recipe(vectors=step("table", table="tuned"), pooling=step("mean")),
        own_formula=r"s=\frac1n\sum_i \tilde x_i",
    ),
    POCKET,
    _model("bert-cls", pretrained(_BERT_EN, "first"), _CLS, ("en",), 441),
    _model("bert-mean", pretrained(_BERT_EN, "mean"), _MEAN_STATE, ("en",), 441),
    _model("bert-zh-cls", pretrained(_BERT_ZH, "first"), _CLS, ("zh",), 412),
    _model("bert-zh-mean", pretrained(_BERT_ZH, "mean"), _MEAN_STATE, ("zh",), 412),
    _model("minilm", pretrained(_MINILM), _UNIT_MEAN_STATE, ("en",), 92),
    _model("multilingual-minilm", pretrained(MULTILINGUAL_MINILM), _MEAN_STATE, ("en", "zh"), 485),
    _model("mpnet", pretrained(_MPNET), _UNIT_MEAN_STATE, ("en",), 439),
    Entry("e5-small", "pretrained", _E5_SMALL, "Wang et al. 2022", ("en",), 135, own_formula=_UNIT_MEAN_STATE),
    *TRAINED,
    Entry("maxsim", "matrices", _pool("maxsim"), "Khattab & Zaharia 2020"),
)

FAMILIES = tuple(dict.fromkeys(entry.family for entry in CATALOGUE))
BY_ID = {entry.id: entry for entry in CATALOGUE}


def methods() -> list[Entry]:
    """List the methods that `load` knows by id. Nothing is loaded or downloaded.

    Returns:
        An `Entry` for each method, grouped by family.

    Example:
        >>> import sentemb_core as se
        >>> [entry.id for entry in se.methods() if entry.family == "hashes"]
        ['ahash', 'dhash', 'phash', 'whash']
    """
    return list(CATALOGUE)


def is_pocket(recipe: Recipe) -> bool:
    """Whether this is the pocket transformer, as it ships or fine-tuned, with nothing built on top."""
    return recipe == POCKET.recipe


def languages_of(recipe: Recipe) -> tuple[str, ...]:
    """Return the languages that a recipe reads: both, unless the catalogue lists its model as reading only one."""
    return next((e.languages for e in CATALOGUE if recipe.model and e.recipe.model == recipe.model), ("en", "zh"))


def find_entry(name: str) -> Entry:
    """Return the entry for a catalogue id, or make one for `hf:<hub id or folder>`. Other names raise SentembError."""
    if name.startswith(HUB_PREFIX):
        return Entry(name, "pretrained", pretrained(name.removeprefix(HUB_PREFIX)), own_formula=_POOLED_STATES)
    if name in BY_ID:
        return BY_ID[name]
    closest = get_close_matches(name.lower(), BY_ID, n=1)
    raise user_error("method_near", name=name, closest=closest[0]) if closest else user_error("method", name=name)
