"""A pretrained transformer as the source of token vectors. It tokenises, embeds and reads context in one."""

import copy
import json
import re
import threading
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any, Self

import torch
from torch.nn.utils.rnn import pad_sequence

from sentemb_core.errors import first_line, refuse
from sentemb_core.layers.model_settings import ModelSettings, read_settings
from sentemb_core.layers.sequence import TokenVectors
from sentemb_core.layers.source import Reading, Source
from sentemb_core.text.tokens import Token, has_content, is_chinese

_LONE_SURROGATE = re.compile("[\ud800-\udfff]")
_DEFAULT_MAX_TOKENS = 512
_LOADING = threading.Lock()  # transformers changes global torch state while it builds a model


class Transformer(Source[int]):
    """One layer's states of a Hugging Face model, the last unless told otherwise, over the text as typed.

    Attention is always the eager kind, so the pass that is drawn is the pass that encodes.
    """

    token_budget = 2048

    def __init__(self, folder: Path, name: str, device: torch.device, dtype: torch.dtype = torch.float32) -> None:
        self.name, self.device = name, device
        self.settings: ModelSettings = read_settings(folder, name)
        tokeniser, self._model = _load(folder, name, dtype)
        self._model.to(device).eval().requires_grad_(False)
        self.max_tokens = _length_limit(self.settings.max_tokens, tokeniser, self._model)
        self._padding, self._unknown = tokeniser.pad_token_id or 0, tokeniser.unk_token_id
        self._tokeniser = tokeniser.backend_tokenizer
        self._tokeniser.no_padding()
        self._tokeniser.no_truncation()
        self._unpooled = 0 if self.settings.pool_prompt or not self.settings.prompt else self._prompt_length()
        self._running = threading.Lock()  # attention is collected through hooks on the shared model
        self._layers: tuple[int, ...] = ()  # whose states are averaged, if not the last alone
        self.depth: int = getattr(self._model.config, "num_hidden_layers", 0)
        self.dimension = self._probe()

    def at_layer(self, layer: int | str | None) -> Self:
        """The same model, read at a layer from 0 (the embeddings), or at the mean of the first block and the last."""
        if layer is None:
            return self
        if layer != "first-last" and not (isinstance(layer, int) and 0 <= layer <= self.depth):
            raise refuse("layer", model=self.name, layer=layer, depth=self.depth)
        other = copy.copy(self)
        other._shared = self  # type: ignore[attr-defined]  # so that the next method finds the weights still loaded
        other._layers = (layer,) if isinstance(layer, int) else (1, self.depth)
        other.dimension = other._probe()
        return other

    def units(self, sentences: Sequence[str]) -> list[list[int]]:
        return [self._encode(sentence)[0].ids if has_content(sentence) else [] for sentence in sentences]

    def read(self, sentence: str) -> Reading:
        if not has_content(sentence):
            return Reading([])
        encoding, was_cut = self._encode(sentence)
        shift = len(self.settings.prompt)
        tokens: list[Token] = []
        position = 0
        for unit, form, (start, end), marker in zip(
            encoding.ids, encoding.tokens, encoding.offsets, encoding.special_tokens_mask, strict=True
        ):
            start, end = max(start - shift, 0), end - shift
            start += len(sentence[start:end]) - len(sentence[start:end].lstrip()) if end > start else 0
            # SentencePiece's lone word mark stands for a space, not for the character whose offsets it is given.
            if marker or end <= start or form == "\u2581":
                tokens.append(Token(form, position, position, form, special=True))
                continue
            joint = sentence[start - 1 : start + 1] if 0 < start == position else ""
            continues = joint.isalnum() and not is_chinese(joint)
            tokens.append(Token(sentence[start:end], start, end, form, unit != self._unknown, continues=continues))
            position = end
        return Reading(tokens, position if was_cut else None)

    def embed(self, batch: Sequence[Sequence[int]], attention: bool = False) -> TokenVectors:
        rows = [torch.tensor(units) for units in batch]
        ids = pad_sequence(rows, batch_first=True, padding_value=self._padding).to(self.device)  # (B, T)
        positions = torch.arange(ids.shape[1], device=self.device)
        real = positions < torch.tensor([len(units) for units in batch], device=self.device)[:, None]
        with self._running:
            asked = {"output_attentions": attention, "output_hidden_states": attention or bool(self._layers)}
            output = self._model(input_ids=ids, attention_mask=real.long(), **asked)
        mask = real & (positions >= self._unpooled)
        states = output.last_hidden_state
        if self._layers:
            states = torch.stack([output.hidden_states[layer] for layer in self._layers]).mean(0)
        tokens = TokenVectors(states.float() * mask[..., None], mask)
        if not attention:
            return tokens
        below = tuple(output.attentions or ())[: max(self._layers, default=None)]
        return replace(
            tokens, attention=below, inputs=output.hidden_states[0].float() if output.hidden_states else None
        )

    def _encode(self, sentence: str) -> tuple[Any, bool]:
        """The pieces with their markers, and whether the end was cut off. Every change keeps the text's length."""
        text = _LONE_SURROGATE.sub("\ufffd", self.settings.prompt + sentence)
        if self.settings.lower_case:
            text = "".join(character.lower()[0] for character in text)
        pieces = self._tokeniser.encode(text, add_special_tokens=False)
        room = self.max_tokens - self._tokeniser.num_special_tokens_to_add(False)
        was_cut = len(pieces) > room
        pieces.truncate(room)
        return self._tokeniser.post_process(pieces), was_cut

    def _probe(self) -> int:
        """The width of a token's state. A model that loads may still fail on text, which is best known at once."""
        highest = max(self._tokeniser.get_vocab().values())  # a vocabulary may outgrow the model's table
        try:
            with torch.no_grad():
                states = self.embed([[*self._encode("a")[0].ids, highest]]).values
        except Exception as error:  # each architecture fails in its own way
            raise refuse("model_run", model=self.name, reason=first_line(error)) from error
        if not states.isfinite().all():
            raise refuse("model_run", model=self.name, reason="NaN")
        return states.shape[2]

    def _prompt_length(self) -> int:
        """Tokens from the start to the prompt's end, the opening marker included."""
        prompt = self._tokeniser.encode(self.settings.prompt)
        return len(prompt) - prompt.special_tokens_mask[-1]


def _load(folder: Path, name: str, dtype: torch.dtype) -> tuple[Any, Any]:
    if not any(folder.glob("model*.safetensors")) or _names_other_weights(folder):
        raise refuse("no_safetensors", model=name)
    with _LOADING:
        import transformers

        safe = {"local_files_only": True, "trust_remote_code": False}
        transformers.logging.set_verbosity_error()  # unused task heads are expected; missing weights are checked below
        transformers.logging.disable_progress_bar()
        try:
            tokeniser = transformers.AutoTokenizer.from_pretrained(folder, **safe)
            model, report = transformers.AutoModel.from_pretrained(
                folder, use_safetensors=True, attn_implementation="eager", dtype=dtype, output_loading_info=True, **safe
            )
        except Exception as error:  # each file format and architecture fails in its own way
            if "trust_remote_code" in str(error):
                raise refuse("remote_code", model=name) from error
            raise refuse("model_load", model=name, reason=first_line(error)) from error
    if missing := sorted(key for key in report["missing_keys"] if not key.startswith("pooler.")):
        raise refuse("model_weights", model=name, count=len(missing), example=missing[0])
    if model.config.is_encoder_decoder or model.main_input_name != "input_ids":
        raise refuse("model_kind", model=name)
    if not hasattr(tokeniser, "backend_tokenizer") or len(tokeniser) <= len(tokeniser.all_special_ids):
        raise refuse("model_vocabulary", model=name)
    return tokeniser, model


def _names_other_weights(folder: Path) -> bool:
    """Whether a shard index or the configuration points transformers at a file that it would unpickle."""
    named = []
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):
        named += json.loads((folder / "model.safetensors.index.json").read_bytes())["weight_map"].values()
    with suppress(OSError, ValueError, KeyError, TypeError):
        named.append(json.loads((folder / "config.json").read_bytes())["transformers_weights"])
    return any(name and not str(name).endswith((".safetensors", ".safetensors.index.json")) for name in named)


def _length_limit(wanted: int | None, tokeniser: Any, model: Any) -> int:
    """The length that the model's settings ask for, as far as it has positions."""
    positions = getattr(model.config, "max_position_embeddings", None) or -1
    positions = positions if positions > 0 else wanted or _DEFAULT_MAX_TOKENS
    # RoBERTa's family starts counting positions after the padding id.
    table = getattr(getattr(model, "embeddings", None), "position_embeddings", None)
    reserved = getattr(table, "padding_idx", None)
    return int(min(wanted or tokeniser.model_max_length, positions if reserved is None else positions - reserved - 1))
