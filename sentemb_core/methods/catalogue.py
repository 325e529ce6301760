"""Every method, under its fixed id. Names and descriptions are in `assets/text`, under `method.<id>`."""

from difflib import get_close_matches

from sentemb_core.errors import refuse
from sentemb_core.methods.entry import HUB_PREFIX, Entry, stacked
from sentemb_core.methods.recipe import Recipe, Step, pretrained, step
from sentemb_core.methods.trained_catalogue import TRAINED


def _counts(*adjustments: Step, binary: bool = False, idf: bool = False, ngrams: int = 1) -> Recipe:
    return Recipe(
        tokens=step("words", ngrams=[1, ngrams]),
        vectors=step("one-hot"),
        pooling=step("counts", binary=binary, idf=idf, unit_length=idf and not binary),
        adjustments=adjustments,
    )


def _pool(name: str, *adjustments: Step, **settings: object) -> Recipe:
    return Recipe(pooling=step(name, **settings), adjustments=adjustments)


_IDF = r"\mathrm{idf}(w)=\ln\frac{N+1}{\mathrm{df}(w)+1}+1"
_WEIGHTED = r"s=\frac{\sum_w \lambda_w x_w}{\sum_w \lambda_w}"
_CLS = r"s=h_{\mathrm{[CLS]}}"
_MEAN_STATE = r"s=\frac1n\sum_i h_i"
_UNIT_MEAN_STATE = r"s=\frac{\sum_i h_i}{\lVert\sum_i h_i\rVert}"
_BERT, _SBERT = "Devlin et al. 2019", "Reimers & Gurevych 2019"
_BERT_EN, _BERT_ZH = "google-bert/bert-base-uncased", "google-bert/bert-base-chinese"
_MINILM, _MPNET = "sentence-transformers/all-MiniLM-L6-v2", "sentence-transformers/all-mpnet-base-v2"
MULTILINGUAL_MINILM = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

CATALOGUE = (
    Entry("one-hot", "counts", _counts(binary=True), r"s_w=[\,c_w>0\,]"),
    Entry("tf", "counts", _counts(), r"s_w=c_w"),
    Entry("idf", "counts", _counts(binary=True, idf=True), stacked(r"s_w=[\,c_w>0\,]\,\mathrm{idf}(w)", _IDF)),
    Entry("tfidf", "counts", _counts(idf=True), stacked(r"s_w\propto c_w\,\mathrm{idf}(w)", _IDF)),
    Entry(
        "tfidf-ngram",
        "counts",
        _counts(idf=True, ngrams=2),
        stacked(r"s_g\propto c_g\,\mathrm{idf}(g)", r"g=w_i\ \vert\ (w_i,w_{i+1})"),
    ),
    Entry(
        "lsa",
        "counts",
        _counts(step("lsa", dimensions=100), idf=True),
        stacked(r"D\approx P\,\Sigma\,Q^\top", r"s=\mathrm{tfidf}\cdot Q"),
        "Deerwester et al. 1990",
    ),
    Entry("mean", "pooling", _pool("mean"), r"s=\frac1n\sum_i x_i"),
    Entry("max", "pooling", _pool("max"), r"s_j=\max_i x_{ij}"),
    Entry("min", "pooling", _pool("max", sides=["min"]), r"s_j=\min_i x_{ij}"),
    Entry("max-min", "pooling", _pool("max", sides=["max", "min"]), r"s=[\max_i x_i;\ \min_i x_i]"),
    Entry("last", "pooling", _pool("last"), r"s=x_n"),
    Entry("min-variance", "pooling", _pool("min-variance"), r"s=\frac{\sum_i x_i/\sigma_i^2}{\sum_i 1/\sigma_i^2}"),
    Entry("power-pool", "pooling", _pool("power-pool", power=2), r"s_j=\frac{\sum_i x_{ij}^3}{\sum_i x_{ij}^2}"),
    Entry(
        "log-sum-exp",
        "pooling",
        _pool("log-sum-exp", sharpness=4),
        r"s_j=\frac1r\ln\Big(\frac1n\sum_i e^{r x_{ij}}\Big),\quad r=4",
    ),
    Entry("tf-mean", "weighted", _pool("tfidf-mean", tf=True, idf=False), stacked(_WEIGHTED, r"\lambda_w=1+\ln c_w")),
    Entry(
        "idf-mean",
        "weighted",
        _pool("tfidf-mean", tf=False, idf=True),
        stacked(_WEIGHTED, r"\lambda_w=\mathrm{idf}(w)"),
    ),
    Entry(
        "tfidf-mean",
        "weighted",
        _pool("tfidf-mean", tf=True, idf=True),
        stacked(_WEIGHTED, r"\lambda_w=(1+\ln c_w)\,\mathrm{idf}(w)"),
    ),
    Entry(
        "sif",
        "weighted",
        _pool("sif", step("remove-components", count=1), a=1e-3),
        stacked(r"v=\frac1n\sum_i\frac{a}{a+p(w_i)}\,x_i", r"s=v-(v\cdot u)\,u"),
        "Arora, Liang & Ma 2017",
    ),
    Entry(
        "usif",
        "weighted",
        _pool("usif", step("remove-components", count=5, by_variance=True), sentence_length=11),
        stacked(r"v=\frac1n\sum_i\frac{a}{a/2+p(w_i)}\,\hat x_i", r"s=v-\sum_{j\le5}\lambda_j(v\cdot u_j)\,u_j"),
        "Ethayarajh 2018",
    ),
    Entry(
        "power-mean",
        "weighted",
        _pool("power-means", powers=[1, "max", "min", 3]),
        stacked(r"M_p=\Big(\frac1n\sum_i x_i^p\Big)^{1/p}", r"s=[M_1;M_{+\infty};M_{-\infty};M_3]"),
        "Rücklé et al. 2018",
    ),
    Entry(
        "disc",
        "weighted",
        _pool("disc", order=2),
        r"s=\Big[\sum_i \hat x_i;\ \frac{\sqrt d}{2}\sum_i \hat x_i\odot \hat x_{i+1}\Big]",
        "Arora, Khodak, Saunshi & Vodrahalli 2018",
    ),
    Entry("ahash", "hashes", _pool("average-hash", side=8), r"b_{jk}=[\,I_{jk}>\mathrm{mean}(I)\,]"),
    Entry("dhash", "hashes", _pool("difference-hash", side=8), r"b_{jk}=[\,I_{j,k+1}>I_{jk}\,]"),
    Entry(
        "phash",
        "hashes",
        _pool("perceptual-hash", side=8),
        stacked(r"C=\mathrm{DCT}(I)_{:8,\,:8}", r"b_{jk}=[\,C_{jk}>\mathrm{median}(C)\,]"),
    ),
    Entry(
        "whash",
        "hashes",
        _pool("wavelet-hash", side=8),
        stacked(r"A=\mathrm{Haar}(I)_{8\times8}", r"b_{jk}=[\,A_{jk}>\mathrm{median}(A)\,]"),
    ),
    Entry(
        "static-distilled",
        "pretrained",
        Recipe(vectors=step("table", table="tuned"), pooling=step("mean")),
        r"s=\frac1n\sum_i \tilde x_i",
    ),
    Entry("bert-cls", "pretrained", pretrained(_BERT_EN, "first"), _CLS, _BERT, ("en",), 441),
    Entry("bert-mean", "pretrained", pretrained(_BERT_EN, "mean"), _MEAN_STATE, _BERT, ("en",), 441),
    Entry("bert-zh-cls", "pretrained", pretrained(_BERT_ZH, "first"), _CLS, _BERT, ("zh",), 412),
    Entry("bert-zh-mean", "pretrained", pretrained(_BERT_ZH, "mean"), _MEAN_STATE, _BERT, ("zh",), 412),
    Entry("minilm", "pretrained", pretrained(_MINILM), _UNIT_MEAN_STATE, _SBERT, ("en",), 92),
    Entry("multilingual-minilm", "pretrained", pretrained(MULTILINGUAL_MINILM), _MEAN_STATE, _SBERT, download_mb=485),
    Entry("mpnet", "pretrained", pretrained(_MPNET), _UNIT_MEAN_STATE, _SBERT, ("en",), 439),
    *TRAINED,
    Entry(
        "maxsim",
        "matrices",
        _pool("maxsim"),
        stacked(r"m(A,B)=\frac1{|A|}\sum_{a\in A}\max_{b\in B}\cos(a,b)", r"\tfrac12\big(m(A,B)+m(B,A)\big)"),
        "Khattab & Zaharia 2020",
    ),
)

FAMILIES = tuple(dict.fromkeys(entry.family for entry in CATALOGUE))
BY_ID = {entry.id: entry for entry in CATALOGUE}


def methods() -> list[Entry]:
    """The catalogue, in the order of its families."""
    return list(CATALOGUE)


def find_entry(name: str) -> Entry:
    """The entry for a catalogue id, or one made for `hf:<hub id or folder>`."""
    if name.startswith(HUB_PREFIX):
        return Entry(name, "pretrained", pretrained(name.removeprefix(HUB_PREFIX)), r"s=\mathrm{pool}(h_1,\dots,h_n)")
    if name in BY_ID:
        return BY_ID[name]
    closest = get_close_matches(name.lower(), BY_ID, n=1)
    raise refuse("method_near", name=name, closest=closest[0]) if closest else refuse("method", name=name)
