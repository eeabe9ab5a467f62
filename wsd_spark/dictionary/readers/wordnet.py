"""Princeton WordNet's database files, as wndb(5) and senseidx(5) describe them."""

import re
from collections.abc import Callable
from functools import partial

from wsd_spark import locations, storage
from wsd_spark.corpus import files
from wsd_spark.dictionary.lexicon import Lexicon, SenseEntry
from wsd_spark.errors import InputError, line_error

_FILES = {"n": "noun", "v": "verb", "a": "adj", "r": "adv"}
PARTS_IN_KEYS = {"1": "n", "2": "v", "3": "a", "4": "r", "5": "a"}  # by the digit after a sense key's `%`
_FIRST_EXAMPLE = re.compile(r'[;:]? *"')


def read_wordnet(folder: str) -> Lexicon:
    if not storage.exists(locations.join(folder, "data.noun")):
        raise InputError(f"{folder} has no data.noun. Give WordNet's dict folder, or a lexicon file.")
    if not storage.exists(locations.join(folder, "index.sense")):
        raise InputError(f"{folder} has no index.sense, which holds the sense keys. Install wordnet-sense-index.")
    lexicon = Lexicon(folder, "en")
    numbered: list[tuple[int, SenseEntry]] = []
    _each_line(locations.join(folder, "index.sense"), lambda line: numbered.append(_sense(line)))
    lexicon.entries = [entry for _, entry in sorted(numbered, key=lambda pair: pair[0])]
    for pos, name in _FILES.items():
        for file, add in (f"data.{name}", _add_synset), (f"{name}.exc", _add_exception):
            if storage.exists(uri := locations.join(folder, file)):
                _each_line(uri, partial(add, lexicon, pos))
    parts = {entry.pos for entry in lexicon.entries}
    lists = [f"{name}.exc" for pos, name in _FILES.items() if pos in parts]
    if absent := [name for name in lists if not storage.exists(locations.join(folder, name))]:
        lexicon.notes.append(f"{folder} lacks {', '.join(absent)}, so irregular forms such as mice will not be found.")
    if lost := next((entry for entry in lexicon.entries if entry.concept not in lexicon.glosses), None):
        raise InputError(
            f"{folder}: no data file has the synset of {lost.key}. Use whole files of one WordNet version."
        )
    return lexicon


def _each_line(uri: str, read: Callable[[str], None]) -> None:
    with files.open_text(uri) as lines:
        for number, line in enumerate(lines, 1):
            try:
                if not line[0].isspace():  # the licence is indented
                    read(line)
            except (ValueError, LookupError):
                raise line_error(uri, number, "this is not WordNet's format. Fetch the file again.") from None


def _sense(line: str) -> tuple[int, SenseEntry]:
    key, offset, number, count = line.split()
    lemma, _, rest = key.partition("%")
    pos = PARTS_IN_KEYS[rest[0]]
    return int(number), SenseEntry(key, lemma.replace("_", " "), pos, pos + offset, abs(int(count)))


def _add_synset(lexicon: Lexicon, pos: str, line: str) -> None:
    head, _, text = line.partition("|")
    fields = head.split()
    concept = pos + fields[0]
    first = 5 + 2 * int(fields[3], 16)
    for at in range(first, first + 4 * int(fields[first - 1]), 4):
        lexicon.edges.append((concept, fields[at + 2].replace("s", "a") + fields[at + 1]))
    gloss, *examples = _FIRST_EXAMPLE.split(text.strip(), maxsplit=1)
    lexicon.glosses[concept] = gloss
    if examples:
        lexicon.examples[concept] = examples[0]


def _add_exception(lexicon: Lexicon, pos: str, line: str) -> None:
    form, *lemmas = (word.replace("_", " ") for word in line.split())
    lexicon.forms += [(form, lemma, pos) for lemma in lemmas]
