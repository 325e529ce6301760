"""Sets of methods that are worth seeing together. Their names are in `assets/text`, under `preset`."""

MAX_METHODS = 6

PRESETS = {
    "tour": ("tfidf", "max", "sif", "static-distilled"),
    "counts": ("one-hot", "tfidf", "tfidf-ngram", "lsa"),
    "poolings": ("mean", "max", "last", "log-sum-exp"),
    "weights": ("mean", "idf-mean", "sif", "usif"),
    "order": ("sif", "tfidf-ngram", "disc", "last"),
    "hashes": ("ahash", "dhash", "phash", "whash"),
    "bert": ("sif", "bert-cls", "bert-mean", "minilm"),
    "bert-zh": ("sif", "bert-zh-cls", "bert-zh-mean", "multilingual-minilm"),
    "teacher": ("mean", "static-distilled", "multilingual-minilm"),
}
DEFAULT_METHODS = PRESETS["tour"]
