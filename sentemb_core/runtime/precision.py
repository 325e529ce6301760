"""The two precisions in which a pretrained model can encode. The workspace needs them before torch is imported."""

from typing import Literal, get_args

Precision = Literal["exact", "fast"]
PRECISIONS: tuple[Precision, ...] = get_args(Precision)
