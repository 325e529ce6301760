"""One small table of word vectors, in each of the formats that are read."""

import io
import tarfile
import zipfile

import numpy as np

WORDS = ["the", "猫", "1", "new york", "café"]


FORMS = ["the", "猫", "1", "new york", "cafe"]


VECTORS = np.random.default_rng(0).normal(size=(5, 3)).round(3).astype(np.float32)


GLOVE = "".join(f"{word} {' '.join(map(str, row))}\n" for word, row in zip(WORDS, VECTORS, strict=True)).encode()


TEXT = b"5 3\n" + GLOVE


BINARY = b"5 3\n" + b"".join(
    word.replace(" ", "_").encode() + b" " + row.tobytes() + b"\n" for word, row in zip(WORDS, VECTORS, strict=True)
)


def as_zip(files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(packed := io.BytesIO(), "w") as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, compression)
    return packed.getvalue()


def as_tar(files):
    with tarfile.open(fileobj=(packed := io.BytesIO()), mode="w") as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(name)
            entry.size = len(content)
            archive.addfile(entry, io.BytesIO(content))
    return packed.getvalue()
