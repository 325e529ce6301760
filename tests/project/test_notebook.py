"""The example notebook runs from top to bottom in a real kernel."""

from pathlib import Path

import nbformat
from jupyter_client import KernelManager
from jupyter_client.kernelspec import KernelSpecManager
from nbclient import NotebookClient

ROOT = Path(__file__).parents[2]


def test_the_example_notebook_runs_and_draws_its_explanations(tmp_path, monkeypatch):
    for name in ("IPYTHONDIR", "JUPYTER_RUNTIME_DIR"):
        monkeypatch.setenv(name, str(tmp_path))
    monkeypatch.setenv("PYTHONPATH", str(ROOT))
    monkeypatch.setenv("HF_HUB_OFFLINE", "1")
    notebook = nbformat.read(ROOT / "docs/example.ipynb", as_version=4)
    nbformat.validate(notebook)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    assert not any(cell.outputs for cell in cells), "it is stored without outputs"

    # Without any folder of kernels, "python3" is this Python, and not one that the user has registered.
    kernel = KernelManager(kernel_spec_manager=KernelSpecManager(kernel_dirs=[]))
    NotebookClient(notebook, kernel, timeout=300).execute(cwd=tmp_path, cleanup_kc=True)

    outputs = [output for cell in cells for output in cell.outputs]
    assert [output.text for output in outputs if output.get("name") == "stderr"] == []
    explained = [cell.outputs[-1].data for cell in cells if ".explain" in cell.source]
    assert ["<table" in shown["text/html"] for shown in explained] == [True] * 4 + [False]  # a function has no matrix
    assert all(len(shown["text/plain"]) < 500 for shown in explained)
    printed = "\n".join(output.data["text/plain"] for output in outputs if "data" in output)
    assert "({'vectorizer__method': 'sif'}, ['health', 'travel'])" in printed
    assert "'Bills are sent each month.'" in printed
