"""`make gpu`: the tests that need a GPU, and then the benchmark's GPU row. It uses no browser and no network."""

import os
import subprocess
import sys
import warnings
from pathlib import Path

from benchmarks import tables
from benchmarks.speed import precision
from benchmarks.speed.report import speed_table
from sentemb_core import SentembWarning
from sentemb_core.catalogue.entries import BY_ID
from sentemb_core.files.hub import hub_models
from sentemb_core.runtime.devices import choose_device

_RUNS = 9
_TESTS = Path(__file__).parents[1] / "tests"


def main() -> None:
    parser = tables.argument_parser(__doc__, of_methods=False)
    parser.add_argument("--workers", default="4", help="test processes; default: %(default)s")
    arguments, device = parser.parse_args(), choose_device()
    if device.type == "cpu":
        sys.exit("torch finds no GPU here. Check that the driver works, and that torch is not a CPU-only build.")
    if not hub_models.local_folder(str(BY_ID["minilm"].recipe.model)):
        sys.exit("The benchmark needs minilm on this computer. Get it once with `sentemb download minilm`.")
    os.environ["USE_HUB_KERNELS"] = "0"  # the peer would otherwise look for GPU kernels on the hub
    files = [path for path in sorted(_TESTS.rglob("test_*.py")) if b"mark.gpu" in path.read_bytes()]
    tests = subprocess.run([sys.executable, "-m", "pytest", "-m", "gpu", "-n", arguments.workers, *files], check=False)
    warnings.simplefilter("ignore", SentembWarning)
    figures = precision.measure(arguments.data, str(device), _RUNS)
    lines = tables.printed(speed_table(figures, device, _RUNS, ["sentence-transformers"]))
    if arguments.write:
        tables.write_to_docs("speed.md", "gpu", lines)
    sys.exit(tests.returncode)


if __name__ == "__main__":
    main()
