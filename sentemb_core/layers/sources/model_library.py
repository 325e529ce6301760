"""Loads a pretrained model with sentence-transformers, which reads its steps, its prompts and its other settings."""

import copy
import logging
import re
import threading
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

import torch
from torch import Tensor, nn

from sentemb_core.errors import first_line, user_error
from sentemb_core.layers.part import state_digest
from sentemb_core.layers.sources.fast_networks import FastNetwork, fast_network
from sentemb_core.runtime.devices import CPU, Footprint, copied_to_cpu, footprint, is_out_of_memory
from sentemb_core.runtime.digest import digest
from sentemb_core.text.prompts import E5_PROMPTS, Prompts

SearchRole = Literal["query", "document"] | None  # what a text is in a search; some models read the two differently

_COPIED = ("name", "device", "has_step_list", "tuned", "tokeniser_lock", "_revision")  # to a model with another network
_LOAD_LOCK = threading.Lock()  # transformers changes global torch state while it builds a model
_BYTES_PER_PIECE = 1200  # a tokeniser's memory; the multilingual MiniLM's 250,002 pieces take 291 MB
# The E5 models that were trained with `E5_PROMPTS`. Those named "instruct" expect a description of the task instead.
_E5_MODELS = re.compile(r"intfloat/(multilingual-)?e5-(small|base|large)(-v2|-unsupervised)?(@.*)?", re.IGNORECASE)
# These replace whatever the model's files ask for, which could unpickle any object, or download and run a kernel.
_NO_FOREIGN_CODE = {"weights_only": True, "attn_implementation": None, "use_kernels": False, "kernel_config": None}


class LibraryModel:
    """A `SentenceTransformer` with frozen weights, which any number of methods and threads may share.

    Attributes:
        name: Its hub id or folder.
        network: The `SentenceTransformer`. Hold `run_lock` to run it, or use `calling_library` if it will tokenise.
        tuned: The weights that fine-tuning has changed, by their names in the network.
    """

    def __init__(self, folder: Path, name: str, device: torch.device, dtype: torch.dtype = torch.float32) -> None:
        self.name, self.device = name, device
        self.has_step_list = (folder / "modules.json").exists()
        self._revision = None if folder == Path(name) else folder.name  # a folder's is worked out when needed
        self.tuned: dict[str, Tensor] = {}
        self.network = _load(folder, name, dtype).to(device).eval().requires_grad_(False)
        self.run_lock = threading.Lock()  # attention is switched and collected on the shared model
        self.tokeniser_lock = threading.RLock()

    @property
    def default_prompt(self) -> str:
        """The prompt for a text that is neither a query nor a document."""
        return str(self.network.prompts.get(self.network.default_prompt_name, ""))

    @property
    def are_prompts_assumed(self) -> bool:
        """E5's prompts are only in its model card, so they are filled in from the model's name."""
        return not any(self.network.prompts.values()) and _E5_MODELS.fullmatch(self.name) is not None

    @property
    def search_prompts(self) -> Prompts:
        """The prompts of the library's `encode_query` and `encode_document`."""
        prompts = self.network.prompts
        return E5_PROMPTS if self.are_prompts_assumed else Prompts(prompts["query"], prompts["document"])

    @property
    def unused_prompt(self) -> str:
        """A prompt for documents that the model has under an older name, which the library passes over."""
        prompts = self.network.prompts
        return "" if prompts["document"] else str(prompts.get("passage") or prompts.get("corpus") or "")

    @property
    def revision(self) -> str:
        """The hub's commit. A folder has none, so a digest of its weights stands for it."""
        return self._revision or self._weights_digest

    @property
    def pieces(self) -> Any:
        """The `tokenizers.Tokenizer` of the first step, or None if it splits text in some other way."""
        tokeniser = getattr(self.network[0], "tokenizer", None)
        found = getattr(tokeniser, "backend_tokenizer", tokeniser)
        return found if hasattr(found, "encode_batch_fast") else None

    @cached_property
    def content_digest(self) -> str:
        """A digest of the weights, the tokeniser and the settings as they were loaded, whatever the files hold now."""
        configs = [transformer.config.to_dict() for transformer in _transformers_in(self.network)]
        settings = [sorted(item for item in config.items() if item[0] != "_name_or_path") for config in configs]
        template = getattr(getattr(self.network[0], "tokenizer", None), "chat_template", None)
        sizes = self.network.max_seq_length, self.network.truncate_dim
        with self.tokeniser_lock:
            pieces = self.pieces.to_str() if self.pieces else self.name
        return digest([self._weights_digest, repr((self.network, settings, template, sizes)), pieces])

    @cached_property
    def _weights_digest(self) -> str:
        return state_digest(self.network.state_dict())

    def in_fast_precision(self, dtype: torch.dtype) -> FastNetwork:
        """Return its transformer in this number type, which is made on first use. Hold `run_lock` to call this."""
        if dtype not in self._fast_networks:
            self._fast_networks[dtype] = fast_network(self.network[0].auto_model, dtype)
        return self._fast_networks[dtype]

    @cached_property
    def _fast_networks(self) -> dict[torch.dtype, FastNetwork]:
        return {}

    def encode(self, texts: Sequence[str], prompt: str, role: SearchRole = None, batch_size: int = 32) -> Tensor:
        """Encode with the library alone."""
        options = {"convert_to_tensor": True, "show_progress_bar": False} | ({"task": role} if role else {})
        with self.run_lock, self.calling_library():
            vectors: Tensor = self.network.encode(self.as_text(texts), prompt=prompt, batch_size=batch_size, **options)
        return vectors.float()

    def as_text(self, texts: Sequence[str]) -> list[Any]:
        """A model that also takes pictures would open a text that looks like an address, unless it is marked."""
        takes_only_text = {*self.network.modalities} <= {"text", "message"}
        return list(texts) if takes_only_text else [{"text": text} for text in texts]

    @contextmanager
    def calling_library(self) -> Iterator[None]:
        """transformers leaves its padding and cutting switched on in `pieces`, which we call without them."""
        with self.tokeniser_lock:
            try:
                yield
            finally:
                if self.pieces and _transformers_in(self.network[0]):
                    self.pieces.no_padding()
                    self.pieces.no_truncation()

    def with_weights(self, weights: Mapping[str, Tensor]) -> "LibraryModel":
        """Return a copy in which these weights are replaced. It shares the others, and the tokeniser."""
        current, replaced = self.network.state_dict(keep_vars=True), {}
        for name, values in weights.items():
            if values.shape != (old := current[name]).shape:
                raise ValueError(f"{name} does not have the shape of the model's weights")
            new = values.detach().to(old.device, old.dtype, copy=True)
            replaced[id(old)] = nn.Parameter(new, requires_grad=False) if isinstance(old, nn.Parameter) else new
        other = self._with_network(self._copied_network(replaced))
        other.tuned = self.tuned | {name: values.detach().to(CPU, copy=True) for name, values in weights.items()}
        other._revision = self.revision
        return other

    def on_cpu(self) -> "LibraryModel":
        with self.run_lock, self.tokeniser_lock:
            other = self._with_network(copied_to_cpu(self.network))
        other.device = CPU
        return other

    def footprint(self) -> Footprint:
        vocabulary = {id(self.pieces): _BYTES_PER_PIECE * self.pieces.get_vocab_size()} if self.pieces else {}
        return footprint([self.network, *self._fast_networks.values()], self.tuned.values()) | vocabulary

    def _with_network(self, network: Any) -> "LibraryModel":
        other = LibraryModel.__new__(LibraryModel)
        vars(other).update({name: getattr(self, name) for name in _COPIED}, network=network, run_lock=threading.Lock())
        return other

    def _copied_network(self, replaced: dict[int, Tensor]) -> Any:
        """A copy that shares the tokeniser and the weights, except those that are `replaced`, by their `id`."""
        shared = {id(value): value for value in (*self.network.state_dict(keep_vars=True).values(), self.pieces)}
        with self.run_lock:
            return copy.deepcopy(self.network, shared | replaced)

    def __getstate__(self) -> dict[str, Any]:
        """Neither locks nor the hooks that transformers adds when it is first asked for attention can be pickled."""
        network = self._copied_network({})
        for module in network.modules():
            module._forward_hooks.clear()
            vars(module).pop("_output_capturing_hooks_installed", None)
        kept = {name: value for name, value in vars(self).items() if not name.endswith("_lock")}
        return kept | {"network": network, "_fast_networks": {}}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, run_lock=threading.Lock(), tokeniser_lock=threading.RLock())
        if self.pieces:  # the tokeniser's own pickle loses this setting
            self.pieces.encode_special_tokens = getattr(self.network[0].tokenizer, "split_special_tokens", False)


@contextmanager
def trial_run(name: str) -> Iterator[None]:
    """Turn the failure of a model that loads, but cannot read text, into a user error."""
    try:
        with torch.no_grad():
            yield
    except Exception as error:  # each architecture fails in its own way
        if is_out_of_memory(error):
            raise
        raise user_error("model_run", model=name, reason=first_line(error)) from error


def _load(folder: Path, name: str, dtype: torch.dtype) -> Any:
    with _LOAD_LOCK:
        import transformers
        from sentence_transformers import SentenceTransformer

        transformers.logging.set_verbosity_error()  # unused task heads are expected; missing weights are checked below
        transformers.logging.disable_progress_bar()
        logging.getLogger("sentence_transformers").setLevel(logging.ERROR)
        safe = {"local_files_only": True, "trust_remote_code": False}
        try:
            network = SentenceTransformer(
                str(folder.absolute()), device="cpu", model_kwargs={"dtype": dtype, **_NO_FOREIGN_CODE}, **safe
            )
            if not all(isinstance(prompt, str) for prompt in network.prompts.values()):
                raise ValueError("a prompt is not a string")
            if not isinstance(network.max_seq_length, int | float | None):
                raise ValueError("its length limit is not a number")
        except Exception as error:  # each file format and architecture fails in its own way
            if is_out_of_memory(error):
                raise
            reason = first_line(error)
            raise user_error(
                "model_pickle_unsafe" if "Weights only" in reason else "model_load", model=name, reason=reason
            ) from error
    for step in (step for step in network.modules() if hasattr(step, "auto_model")):
        _refuse_random_weights(step.auto_model, name)
        if step.tokenizer is not None and step.tokenizer.pad_token is None:  # as in GPT-2; padding is masked anyway
            step.tokenizer.pad_token = step.tokenizer.eos_token or step.tokenizer.convert_ids_to_tokens(0)
    for table in network.modules():
        if type(table) in (nn.Embedding, nn.EmbeddingBag):  # a subclass may take something other than ids
            table.register_forward_pre_hook(check_rows)
    return network.to(dtype)


def check_rows(table: Any, arguments: tuple[Tensor, ...]) -> None:
    """Refuse ids that an embedding table has no row for. On CUDA, looking one up loses the GPU until a restart.

    Users' pickles name this function, so its name and its arguments must stay.
    """
    if any(((ids < 0) | (ids >= table.num_embeddings)).any() for ids in arguments[:1]):
        raise user_error("token_out_of_range")


def _transformers_in(network: nn.Module) -> list[Any]:
    return [step.auto_model for step in network.modules() if hasattr(step, "auto_model")]


def _refuse_random_weights(transformer: Any, name: str) -> None:
    """transformers marks each weight that it has read from a file, and fills the others with random numbers."""
    unread = [key for key, weights in transformer.named_parameters() if not hasattr(weights, "_is_hf_initialized")]
    if missing := sorted(key for key in unread if not key.startswith("pooler.")):
        raise user_error("model_weights", model=name, count=len(missing), example=missing[0])
