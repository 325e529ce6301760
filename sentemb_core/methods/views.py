"""Labelling the arrays of a one-sentence forward pass."""

from collections.abc import Sequence

from torch import Tensor

from sentemb_core.layers.sequence import Picture
from sentemb_core.layers.similarity import to_numpy
from sentemb_core.messages import Message
from sentemb_core.methods.explanation import View, numbered


def picture_views(pictures: dict[str, Picture], tokens: list[str]) -> dict[str, View]:
    views = {}
    for name, picture in pictures.items():
        values = to_numpy(picture.values[0])
        rows = numbered(len(values)) if picture.style == "bits" else tokens
        marks = None if picture.marks is None else picture.marks[0].cpu().numpy()
        title = picture.title or Message(f"view.{name}")
        views[name] = View(values, rows, numbered(values.shape[1]), picture.style, title, marks)
    return views


def attention_views(layers: Sequence[Tensor], tokens: list[str]) -> dict[str, View]:
    """From the last layer down, the mean over heads and then each head. A row is where that token looks."""
    views = {}
    for layer in range(len(layers), 0, -1):
        heads = to_numpy(layers[layer - 1][0])  # (heads, T, T)
        views[f"layer {layer}"] = View(heads.mean(0), tokens, tokens, "attention", Message("view.layer", layer=layer))
        for head, values in enumerate(heads, 1):
            title = Message("view.head", layer=layer, head=head)
            views[f"layer {layer} head {head}"] = View(values, tokens, tokens, "attention", title)
    return views
