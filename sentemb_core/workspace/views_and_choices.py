"""The fields of a workspace that are quickly set again. Every other field is work, which must not be overwritten."""

from sentemb_core.workspace.merging import KeyPath


def _paths(*dotted: str) -> tuple[KeyPath, ...]:
    return tuple(tuple(path.split(".")) for path in dotted)


_SHOWN_SENTENCES = ("chosen", "focus", "partner", "query", "sent")

# What a tab is looking at. Each tab keeps its own, and the store has those of the tab that changed something last.
VIEWS = _paths(
    *(
        "language",
        "page",
        "explain.question",
        "explain.inspected",
        "explain.search",
        "learn.lesson",
        "learn.overview_order",
    ),
    *(f"compare.{name}" for name in _SHOWN_SENTENCES),
    *(f"learn.progress.*.compare.{name}" for name in ("focus", "partner", "query")),
    *("learn.progress.*.explain.question", "learn.progress.*.explain.inspected"),
    *("corpus", "evaluate", "data.in_use.main", "data.expanded"),
    *("train.shown_step", "train.followed", "train.tuning.is_open"),
)
# Choices that take a click to make again. Tabs share them, and if both have changed one, the later change stands.
CHOICES = _paths(
    *("data.in_use", "data.picks", "data.refused", "data.precision", "data.sets.*.name"),
    *(f"data.sources.{name}" for name in ("path", "repository", "listed", "hub_files", "hub_file")),
    *("methods", "prompts", "compare.picks", "explain.picks", "explain.shuffles", "learn.picks"),
    *("learn.progress.*.compare.picks", "learn.progress.*.explain", "learn.progress.*.is_revealed"),
    *("build.picks", "build.most_words", "build.vector_path", "build.method_path"),
    *("train.picks", "train.choice", "train.data", "train.runs_started", "train.runs.*.status"),
    *("train.tuning.choice", "train.tuning.runs.*.status"),
)


def is_work(path: KeyPath) -> bool:
    return not any(_starts_with(path, pattern) for pattern in (*VIEWS, *CHOICES))


def _starts_with(path: KeyPath, pattern: KeyPath) -> bool:
    return len(path) >= len(pattern) and all(key in (step, "*") for key, step in zip(pattern, path, strict=False))
