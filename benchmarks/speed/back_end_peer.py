"""Encodes with one back end of sentence-transformers, once for each line of input, and prints the seconds taken.

It runs in an environment of its own, and so imports nothing of this project.
"""

import json
import os
import sys
import time
from importlib import import_module
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np


def main(back_end: str, model_folder: str, scratch: Path) -> None:
    answers = os.fdopen(os.dup(1), "w")
    os.dup2(2, 1)  # the libraries print to standard output too
    texts = json.loads((scratch / "texts.json").read_bytes())
    model = _load(back_end, model_folder, scratch / "model", texts["others"])
    packages = ("sentence-transformers", "onnxruntime" if back_end.startswith("onnx") else "openvino")
    (scratch / "versions.txt").write_text(", ".join(f"{name} {version(name)}" for name in packages))
    for _ in sys.stdin:
        started = time.perf_counter()
        vectors = model.encode(texts["timed"])
        taken = time.perf_counter() - started
        np.save(scratch / "vectors.npy", vectors)
        print(taken, file=answers, flush=True)


def _load(back_end: str, source: str, folder: Path, calibration_texts: list[str]) -> Any:
    library = import_module("sentence_transformers")
    name, _, number_type = back_end.partition("-")
    model = library.SentenceTransformer(source, backend=name, device="cpu")
    if not number_type:
        return model
    model.save_pretrained(str(folder))
    if name == "onnx":
        library.export_dynamic_quantized_onnx_model(model, "avx512_vnni", str(folder), file_suffix="int8")
        file = "onnx/model_int8.onnx"
    else:  # the library's own helper would download its calibration texts
        nncf, openvino, file = import_module("nncf"), import_module("openvino"), "openvino/openvino_int8.xml"
        examples = nncf.Dataset([dict(model.tokenizer([text], return_tensors="np")) for text in calibration_texts])
        quantised = nncf.quantize(model[0].auto_model.model, examples, model_type=nncf.ModelType.TRANSFORMER)
        openvino.save_model(quantised, folder / file)
    return library.SentenceTransformer(str(folder), backend=name, device="cpu", model_kwargs={"file_name": file})


if __name__ == "__main__":
    main(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
