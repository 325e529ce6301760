"""A pretrained transformer's forward pass in fast precision. It gives only the last layer's states."""

import copy
from contextlib import nullcontext
from typing import Any, Literal

import torch
from torch import Tensor, nn
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import gelu, linear, scaled_dot_product_attention

# cuDNN's attention is left out, because it builds a new plan for every shape of batch.
_GPU_ATTENTION = [SDPBackend.FLASH_ATTENTION, SDPBackend.EFFICIENT_ATTENTION, SDPBackend.MATH]
_USUAL_TOKENS = 2048  # the size of batch for which oneDNN arranges the weights


class FastNetwork(nn.Module):
    """Runs a transformer of any architecture on a copy of its weights in another number type."""

    def __init__(self, transformer: Any, dtype: torch.dtype) -> None:
        super().__init__()
        self.transformer = _converted(transformer, dtype)

    def forward(self, ids: Tensor, is_real: Tensor, has_padding: bool) -> Tensor:
        """Turn (B, T) ids, and a mask that is false at the padding, into (B, T, d) states."""
        with sdpa_kernel(_GPU_ATTENTION) if ids.is_cuda else nullcontext():
            return self._states(ids, is_real, has_padding)

    def _states(self, ids: Tensor, is_real: Tensor, has_padding: bool) -> Tensor:
        output = self.transformer(input_ids=ids, attention_mask=is_real.long(), return_dict=True)
        states: Tensor = output.last_hidden_state
        return states


class FusedBert(FastNetwork):
    """BERT's own arithmetic in fewer passes over memory. MiniLM, E5 and BGE have this architecture too."""

    def __init__(self, bert: Any, dtype: torch.dtype) -> None:
        nn.Module.__init__(self)
        self.embeddings, self.dtype = bert.embeddings, dtype  # a lookup gains nothing from another number type
        self.layers = nn.ModuleList(_FusedLayer(layer, dtype) for layer in bert.encoder.layer)

    def _states(self, ids: Tensor, is_real: Tensor, has_padding: bool) -> Tensor:
        states: Tensor = self.embeddings(input_ids=ids).to(self.dtype)
        mask = is_real[:, None, None] if has_padding else None
        for layer in self.layers:
            states = layer(states, mask)
        return states


def fast_network(transformer: Any, dtype: torch.dtype) -> FastNetwork:
    """Return the quickest way that we have to run this transformer in this number type."""
    config = transformer.config
    is_bert = type(transformer).__name__ == "BertModel" and config.hidden_act == "gelu" and not config.is_decoder
    return (FusedBert if is_bert else FastNetwork)(transformer, dtype).eval()


class _FusedLayer(nn.Module):
    """One layer of BERT. A single matrix product gives its queries, keys and values."""

    def __init__(self, layer: Any, dtype: torch.dtype) -> None:
        super().__init__()
        attention, after_attention = layer.attention.self, layer.attention.output
        self.heads = attention.num_attention_heads
        self.project = _FusedLinear([attention.query, attention.key, attention.value], dtype)
        self.mix_heads = _FusedLinear([after_attention.dense], dtype)
        self.widen = _FusedLinear([layer.intermediate.dense], dtype)
        self.narrow = _FusedLinear([layer.output.dense], dtype)
        self.first_norm = _converted(after_attention.LayerNorm, dtype)
        self.second_norm = _converted(layer.output.LayerNorm, dtype)

    def forward(self, states: Tensor, mask: Tensor | None) -> Tensor:
        rows = states.flatten(0, 1)  # (B × T, d)
        queries, keys, values = self.project(rows).view(*states.shape[:2], 3, self.heads, -1).permute(2, 0, 3, 1, 4)
        attended = scaled_dot_product_attention(queries, keys, values, mask).transpose(1, 2).reshape_as(rows)
        rows = self.first_norm(self.mix_heads.added_to(rows, attended))
        rows = self.second_norm(self.narrow.added_to(rows, self.widen(rows, "gelu")))
        return rows.view_as(states)


class _FusedLinear(nn.Module):
    """Linear layers side by side. On a CPU, oneDNN applies the step after the product while the result is in cache."""

    weight: Tensor
    bias: Tensor

    def __init__(self, layers: list[nn.Linear], dtype: torch.dtype) -> None:
        super().__init__()
        self.register_buffer("bias", torch.cat([layer.bias for layer in layers]).to(dtype))
        weight = torch.cat([layer.weight for layer in layers]).to(dtype)
        self.uses_onednn = weight.is_cpu and _onednn_has(dtype)
        arranged = torch.ops.mkldnn._reorder_linear_weight(weight, _USUAL_TOKENS) if self.uses_onednn else weight
        self.register_buffer("weight", arranged)

    def forward(self, rows: Tensor, activation: Literal["none", "gelu"] = "none") -> Tensor:
        if self.uses_onednn:  # its last argument asks for GELU without an approximation
            found: Tensor = torch.ops.mkldnn._linear_pointwise(rows, self.weight, self.bias, activation, [], "none")
            return found
        product = linear(rows, self.weight, self.bias)
        return gelu(product) if activation == "gelu" else product

    def added_to(self, residual: Tensor, rows: Tensor) -> Tensor:
        if self.uses_onednn:
            found: Tensor = torch.ops.mkldnn._linear_pointwise.binary(rows, residual, self.weight, self.bias, "add")
            return found
        return linear(rows, self.weight, self.bias).add_(residual)


def _onednn_has(dtype: torch.dtype) -> bool:
    """These are the operations that `torch.compile` uses. They are not public, so a later torch may lack them."""
    if not hasattr(torch.ops.mkldnn, "_linear_pointwise"):
        return False
    return dtype == torch.float32 or (dtype == torch.bfloat16 and torch.ops.mkldnn._is_mkldnn_bf16_supported())


def _converted(module: nn.Module, dtype: torch.dtype) -> nn.Module:
    """Copy a module with its weights in `dtype`. Buffers, such as rotary frequencies, need their full precision."""
    weights = {id(old): nn.Parameter(old.detach().to(dtype), requires_grad=False) for old in module.parameters()}
    return copy.deepcopy(module, weights)
