"""Record what downloaded models give for the lessons' own sentences. This downloads any that are missing.

python -m tools.record_lessons [LESSON.toml …]
"""

import argparse
import sys
from functools import cache
from pathlib import Path

import sentemb_core as se
from sentemb_core.lessons.library import BUNDLED, read_lesson
from sentemb_core.lessons.recordings import record


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("files", nargs="*", type=Path, help="the bundled lessons, if none is named")
    load = cache(lambda name: se.load(name, "cpu"))
    try:
        for path in parser.parse_args().files or sorted(BUNDLED.glob("*.toml")):
            if written := record(read_lesson(path), load):
                print(f"Wrote {written}")
    except se.SentembError as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
