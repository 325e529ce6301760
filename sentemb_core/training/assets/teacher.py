"""The pretrained model that the word tables and the pocket transformer are distilled from."""

import hashlib
from collections.abc import Sequence
from pathlib import Path

import torch
from safetensors.torch import load_file, save
from torch import Tensor
from tqdm import tqdm

from sentemb_core.catalogue.entries import MULTILINGUAL_MINILM
from sentemb_core.errors import user_error
from sentemb_core.files.atomic import write_atomically
from sentemb_core.files.hub import hub_models
from sentemb_core.layers.sequence import batches_by_length
from sentemb_core.layers.sources.model_library import LibraryModel
from sentemb_core.layers.sources.transformer import Transformer

TEACHER = MULTILINGUAL_MINILM
TEACHER_CACHE = Path("build/teacher")
_CHUNK = 8192  # texts in each cached file


class Teacher:
    """Encodes texts, and keeps their vectors in the folder `work`, so that a killed build can resume."""

    def __init__(self, work: Path, device: torch.device, precision: str) -> None:
        try:
            work.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise user_error("write", path=work.absolute(), reason=error.strerror) from error
        folder = hub_models.fetch(TEACHER)
        self.revision, self.precision = folder.name, precision
        self._work, self._dtype = work, getattr(torch, precision)
        self._model = Transformer(LibraryModel(folder, TEACHER, device, self._dtype))

    def encode(self, texts: Sequence[str], label: str) -> Tensor:
        starts = tqdm(range(0, len(texts), _CHUNK), desc=f"teacher: {label}")
        return torch.cat([self._chunk(texts[start : start + _CHUNK]) for start in starts])

    def spell(self, word: str) -> str:
        """Return the word with a capital if the teacher then splits it into fewer pieces, as it does most names."""
        lower, capitalised = self._model.units([word, word.capitalize()])
        return word.capitalize() if len(capitalised) < len(lower) else word

    def _chunk(self, texts: Sequence[str]) -> Tensor:
        digest = hashlib.sha256("\n".join([TEACHER, str(self._dtype), *texts]).encode()).hexdigest()
        path = self._work / f"{digest[:24]}.safetensors"
        if not path.exists():
            write_atomically(path, save({"vectors": self._run(texts).half()}))
        return load_file(path)["vectors"].float()

    @torch.no_grad()
    def _run(self, texts: Sequence[str]) -> Tensor:
        units = self._model.units(texts)
        vectors = torch.zeros(len(texts), self._model.dimension)
        for batch in batches_by_length([len(u) for u in units], self._model.token_budget):
            states = self._model.embed([units[i] for i in batch])
            vectors[batch] = (states.values.sum(1) / states.lengths).cpu()
        return vectors
