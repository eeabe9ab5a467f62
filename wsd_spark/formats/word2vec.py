"""Vectors in word2vec's text and binary forms."""

import re
from collections.abc import Callable, Sequence
from itertools import chain
from typing import IO

import numpy as np

from wsd_spark import storage
from wsd_spark.arrays import Array
from wsd_spark.corpus import files
from wsd_spark.errors import InputError
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.text.vocabulary import underscored

_MAX_LINE = 1 << 20
_FASTTEXT = (793712314).to_bytes(4, "little")


def is_binary(uri: str) -> bool:
    return files.extension(uri) == "bin"


def write_word2vec(uri: str, keys: Sequence[str], vectors: Array, binary: bool) -> None:
    keys = underscored(keys, "The word2vec format")
    numbers = " ".join(["%.9g"] * vectors.shape[1])
    with storage.open_write(uri, durable=True) as file:
        file.write(f"{len(keys)} {vectors.shape[1]}\n".encode())
        for key, vector in zip(keys, vectors, strict=True):
            values = vector.astype("<f4").tobytes() if binary else (numbers % tuple(vector.tolist())).encode()
            file.write(b"%s %s\n" % (key.encode(), values))


def read_word2vec(uri: str, tokeniser: Tokeniser, report: Callable[[str], None]) -> tuple[list[str], Array]:
    """Words, as the tokeniser spells them, and their vectors. Of words that are then the same, the first is kept.

    A file whose name ends in `.bin` is binary. A text file may lack the header, as GloVe's do. A token that is
    blank or is not UTF-8, as when word2vec has cut a long one in mid-character, is left out and reported.
    """
    if not storage.exists(uri):
        raise InputError(f"The vectors {uri} do not exist.")
    try:
        with files.open_binary(uri) as file:
            words, rows = _read_binary(file) if is_binary(uri) else _read_text(file)
        phrases = {term.replace(" ", "_"): term for term in tokeniser.terms}
        firsts: dict[str, int] = {}
        bad = []
        matrix = np.array(rows, np.float32, ndmin=2)
        broken = set(np.flatnonzero(~np.isfinite(matrix).all(axis=1)).tolist())
        for index, word in enumerate(words):
            text = word.decode(errors="replace")
            if not text.strip() or text.encode() != word or index in broken:
                bad.append(text)
                continue
            spelling = tokeniser.word(text)
            firsts.setdefault(phrases.get(spelling, spelling), index)
        vectors = matrix[list(firsts.values())]
        if not vectors.size:
            raise ValueError("it holds no vectors, or ones that are not finite")
    except InputError:
        raise
    except ValueError as error:
        raise InputError(
            f"{uri} is not a word2vec file: {str(error)[:80]}.\nA name ends in .bin if, and only if, it is binary."
        ) from None
    if bad:
        report(f"{uri}: left out tokens that are blank, not UTF-8 or not finite ({len(bad):,}), as {bad[0][:20]!r}.")
    return list(firsts), vectors


def _read_text(file: IO[bytes]) -> tuple[list[bytes], list[Array]]:
    first = file.readline(_MAX_LINE).removeprefix(b"\xef\xbb\xbf")
    header = [int(field) for field in first.split()] if re.fullmatch(rb"\d+\s+\d+\s*", first) else None
    size = header[1] if header else len(first.split()) - (not first[:1].isspace())
    words = []
    rows = []
    for number, line in enumerate(chain([b"" if header else first], file), 1):
        if fields := line.strip().rsplit(None, size):
            fields = [b"", *fields] if len(fields) == size and line[:1].isspace() else fields
            if len(fields) != size + 1:
                raise ValueError(f"line {number} does not have {size} numbers")
            words.append(fields[0])
            rows.append(np.array(fields[1:], np.float32))
    if header and header[0] != len(words):
        raise ValueError(f"it promises {header[0]:,} words and holds {len(words):,}")
    return words, rows


def _read_binary(file: IO[bytes]) -> tuple[list[bytes], list[Array]]:
    if (header := file.readline(_MAX_LINE)).startswith(_FASTTEXT):
        raise ValueError("it is a fastText model, whose .vec file is wanted")
    n_words, size = map(int, header.split())
    content = file.read()
    position = 0
    words: list[bytes] = []
    rows = []
    for _ in range(n_words):
        space = content.find(b" ", position)
        if space < 0 or space + 1 + 4 * size > len(content):
            raise ValueError(f"it ends after {len(words):,} of {n_words:,} words")
        words.append(content[position:space].lstrip(b"\n"))
        rows.append(np.frombuffer(content, "<f4", size, space + 1))
        position = space + 1 + 4 * size
    if content[position:].strip():
        raise ValueError("it goes on after its last word")
    return words, rows
