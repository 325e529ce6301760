"""Small Transformer encoders (Vaswani et al. 2017) that keep their attention weights for drawing."""

from dataclasses import replace

import torch
from torch import Tensor, nn

from sentemb_core.layers.description import Setting
from sentemb_core.layers.encoders.base import Encoder, with_values
from sentemb_core.layers.part import SIZES, require
from sentemb_core.layers.sequence import TokenVectors

_POSITION_SCALE = 0.1  # at full size, positions would drown the word vectors
_FARTHEST = 12  # words; all longer distances in one direction share a bias
_SHORT_ROW = 16  # numbers; fewer do not fill a vector register


class SelfAttention(Encoder):
    """Sinusoidal positions, then layers of h ← h + attention(h) and h ← h + feed-forward(h).

    Departure: each block normalises its input, not its output, so that the word vectors pass through to the top.
    """

    name = "transformer"
    formula = (r"A=\mathrm{softmax}\big(QK^\top/\sqrt{d}\big)", r"h\leftarrow h+AV,\quad h\leftarrow h+\mathrm{FF}(h)")
    max_tokens = 512  # time and memory grow with the square of the length
    layers = Setting(2, range(1, 13), error_name="layers or hidden")
    heads = Setting(4, range(1, 17))
    hidden = Setting(256, SIZES, error_name="layers or hidden")

    def set_up(self, dimension: int) -> None:
        require(dimension % (2 * self.heads) == 0, "heads")
        self.blocks = nn.ModuleList(AttentionBlock(dimension, self.heads, self.hidden) for _ in range(self.layers))

    def forward(self, tokens: TokenVectors) -> TokenVectors:
        return self._run_blocks(tokens, tokens.values + _POSITION_SCALE * sinusoids(tokens.positions, self.width))

    def _run_blocks(self, tokens: TokenVectors, states: Tensor, biases: Tensor | None = None) -> TokenVectors:
        """`biases` (layers, 1, heads, T, T) are added to the attention scores."""
        attention, layer_states = [], []
        for number, block in enumerate(self.blocks):
            states, weights = block(states, tokens.mask, None if biases is None else biases[number])
            attention.append(weights)
            layer_states.append(states)
        return replace(with_values(tokens, states), attention=tuple(attention), layer_states=tuple(layer_states))


class PocketTransformer(SelfAttention):
    """A transformer between two linear layers, beside a linear path from each word straight to its output.

    It has no position vectors. Each head adds a learned bias for the distance between two words, as in T5 (Raffel et
    al. 2020), so what it learnt on short sentences also holds far into a long text.
    """

    name = "pocket"
    formula = (
        r"A_{ij}=\mathrm{softmax}_j\big(q_i^\top k_j/\sqrt{d}+b_{j-i}\big)",
        r"h_i=Ux_i+W\,\mathrm{Transformer}(x)_i",
    )
    max_tokens = 256

    def set_up(self, dimension: int) -> None:
        super().set_up(dimension)
        self.into = nn.Linear(dimension, dimension)
        self.out_of = nn.Sequential(nn.LayerNorm(dimension), nn.Linear(dimension, dimension, bias=False))
        self.direct = nn.Linear(dimension, dimension, bias=False)
        # The heads start by looking alternately left and right, and each pair looks further than the one before.
        heads, distances = torch.arange(self.heads)[:, None], torch.arange(-_FARTHEST, _FARTHEST + 1)
        start = -(distances - (heads % 2 * 2 - 1)).abs() * 2.0 * 0.25 ** (heads // 2)
        self.distance_bias = nn.Parameter(start.clamp(min=-6).repeat(self.layers, 1, 1))

    def forward(self, tokens: TokenVectors) -> TokenVectors:
        positions = torch.arange(tokens.mask.shape[1], device=tokens.mask.device)
        distances = (positions - positions[:, None]).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST
        read = self._run_blocks(tokens, self.into(tokens.values), self.distance_bias[:, None, :, distances])
        return with_values(read, self.out_of(read.values) + self.direct(tokens.values))


class AttentionBlock(nn.Module):
    """One Transformer layer. It returns the new states and the attention weights (B, heads, T, T)."""

    def __init__(self, dimension: int, heads: int, hidden: int) -> None:
        super().__init__()
        self.heads = heads
        self.project = nn.Sequential(nn.LayerNorm(dimension), nn.Linear(dimension, 3 * dimension))
        self.combine = nn.Linear(dimension, dimension)
        self.expand = nn.Sequential(nn.LayerNorm(dimension), nn.Linear(dimension, hidden), nn.ReLU(inplace=True))
        self.contract = nn.Linear(hidden, dimension)
        for layer in (self.combine, self.contract):  # each block starts close to doing nothing
            nn.init.normal_(layer.weight, std=0.005)
            nn.init.zeros_(layer.bias)

    def forward(self, states: Tensor, mask: Tensor, bias: Tensor | None = None) -> tuple[Tensor, Tensor]:
        queries, keys, values = self.project(states).unflatten(2, (3, self.heads, -1)).permute(2, 0, 3, 1, 4)
        scores = (queries @ keys.mT).mul_(keys.shape[3] ** -0.5)  # (B, heads, T, T)
        scores = scores if bias is None else scores.add_(bias)
        weights = _softmax(scores.masked_fill_(~mask[:, None, None], torch.finfo(scores.dtype).min))
        weights = weights * mask[:, None, :, None]
        states = states + self.combine((weights @ values).transpose(1, 2).flatten(2))
        return states + self.contract(self.expand(states)), weights


def _softmax(scores: Tensor) -> Tensor:
    """The softmax of each row. On a CPU, torch is many times faster on short rows if their axis comes first."""
    if scores.is_cpu and scores.shape[-1] < _SHORT_ROW:
        return scores.movedim(-1, 0).softmax(0).movedim(0, -1).contiguous()
    return scores.softmax(-1)


def sinusoids(positions: Tensor, dimension: int) -> Tensor:
    """(B, T, d): sin and cos of t / 10000^(2j/d) in coordinates 2j and 2j + 1."""
    angles = positions[..., None] / 10_000 ** (torch.arange(0, dimension, 2, device=positions.device) / dimension)
    return torch.stack([angles.sin(), angles.cos()], 3).flatten(2)
