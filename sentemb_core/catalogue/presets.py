"""A preset is a set of methods that are worth comparing. The presets' names are in `assets/text`, under `preset`."""

from sentemb_core.catalogue.entries import CATALOGUE

MAX_METHODS = 7  # the most that can be compared at once; InferSent's seven encoders must fit


def _family(name: str) -> tuple[str, ...]:
    return tuple(entry.id for entry in CATALOGUE if entry.family == name)


PRESETS = {
    "tour": ("tfidf", "pocket-transformer", "attention-pool", "infersent-bilstm-max"),
    "search": ("tfidf", "bm25", "static-distilled", "e5-small"),
    "counts": ("one-hot", "tfidf", "tfidf-ngram", "lsa"),
    "poolings": ("mean", "max", "last", "log-sum-exp"),
    "weights": ("mean", "idf-mean", "sif", "usif"),
    "order": ("tfidf-ngram", "attention-pool", "attention-pool-pos", "infersent-bilstm-max"),
    "hashes": ("ahash", "dhash", "phash", "whash"),
    "learned": ("mean", "softmax-pool", "attention-pool", "multi-head-pool"),
    "context": _family("context"),
    "paragram": _family("paraphrase"),
    "infersent": _family("infersent"),
    "multi-task": _family("multi-task"),
    "bert": ("sif", "bert-cls", "bert-mean", "minilm"),
    "bert-zh": ("sif", "bert-zh-cls", "bert-zh-mean", "multilingual-minilm"),
    "teacher": ("mean", "static-distilled", "pocket-transformer", "multilingual-minilm"),
}
DEFAULT_METHODS = PRESETS["tour"]

# The picker lists these before the families. They are one or two of each main idea, from the simplest on.
FIRST_METHODS = (
    *("tfidf", "mean", "max", "sif", "attention-pool"),
    *("skip-thought", "infersent-bilstm-max", "pocket-transformer", "minilm", "multilingual-minilm"),
)
