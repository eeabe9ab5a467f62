"""Running text in which many words have a WordNet sense: SemCor, and the XML of Raganato et al. (2017)."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple
from xml.etree.ElementTree import Element

from wsd_spark import locations, storage
from wsd_spark.arrays import offsets_of
from wsd_spark.dictionary.readers.wordnet import PARTS_IN_KEYS
from wsd_spark.errors import InputError, line_error
from wsd_spark.evaluation.readers.lines import numbered_lines, read_text
from wsd_spark.evaluation.sets import Instance, LabelledSet, key_field, one_line
from wsd_spark.model.results import Occurrence

_SENTENCES_AROUND = 2
_UNIVERSAL = {"NOUN": "n", "VERB": "v", "ADJ": "a", "ADV": "r"}
_LETTER = re.compile(r"[^\W_]")
# The original files are SGML with unquoted attributes, which no XML parser reads.
_SEMCOR_TOKEN = re.compile(r"<(?:wf|punc)([^>]*)>([^<]*)")
_SEMCOR_ATTRIBUTE = re.compile(r'(\w+)="?([^\s"]*)')


class _Token(NamedTuple):
    text: str
    id: str = ""
    lemma: str = ""
    pos: str | None = None
    keys: tuple[str, ...] = ()


def read_unified(uri: str, root: Element) -> LabelledSet:
    """`NAME.data.xml`, with its answers in `NAME.gold.key.txt`."""
    name = locations.name(uri).removesuffix(".xml").removesuffix(".data")
    key = uri.removesuffix(locations.name(uri)) + f"{name}.gold.key.txt"
    if not storage.exists(key):
        raise InputError(f"{uri} has no key. Put its answers in {key}.")
    lines = {line.split()[0]: (number, line.split()[1:]) for number, line in numbered_lines(read_text(key))}

    def token(element: Element) -> _Token:
        if element.tag != "instance":
            return _Token(element.text or "")
        instance = element.get("id", "")
        pos = _UNIVERSAL.get(element.get("pos", ""))
        if not (keys := lines.pop(instance, (0, []))[1]):
            raise InputError(f"{key} has no answer for the instance {instance}. Add one, or make the instance a <wf>.")
        return _Token(element.text or "", instance, element.get("lemma", ""), pos, tuple(keys))

    texts = [[list(map(token, sentence)) for sentence in text.iter("sentence")] for text in root.iter("text")]
    if lines:
        instance, (number, _) = next(iter(lines.items()))
        raise line_error(key, number, f"{uri} has no instance {instance}. Add it, or remove the line.")
    return _labelled_set(uri, name, texts)


def semcor_files(folder: str) -> list[str]:
    """The files of `tagfiles` in a folder, or in the folders inside it, or of the folder itself if it is that."""
    inner = [entry.uri for entry in storage.entries(folder) if entry.is_folder]
    places = (
        [folder] if locations.name(folder) == "tagfiles" else [locations.join(f, "tagfiles") for f in [folder, *inner]]
    )
    files = [entry for place in places for entry in storage.entries(place) if not entry.is_folder]
    return [entry.uri for entry in files if not locations.name(entry.uri).startswith(".")]


def read_semcor(files: list[str], name: str) -> LabelledSet:
    return _labelled_set(files[0], name, map(_semcor_sentences, files))


def _semcor_sentences(uri: str) -> list[list[_Token]]:
    name = locations.name(uri).removesuffix(".xml")
    return [
        [_semcor_token(f"{name}.s{number}.t{at}", *found) for at, found in enumerate(_SEMCOR_TOKEN.findall(sentence))]
        for number, sentence in enumerate(read_text(uri).split("</s>")[:-1], 1)
    ]


def _semcor_token(instance: str, attributes: str, text: str) -> _Token:
    """Names, which SemCor labels as `person` or `group`, and senses that WordNet has dropped, count as unlabelled."""
    values = dict(_SEMCOR_ATTRIBUTE.findall(attributes)) if "lexsn" in attributes else {}
    text = text.replace("&amp;", "&")
    if not values.get("lemma") or not values.get("lexsn") or "pn" in values or values.get("wnsn") == "0":
        return _Token(text)
    keys = tuple(f"{values['lemma']}%{sense}" for sense in values["lexsn"].split(";"))
    return _Token(text, instance, values["lemma"], PARTS_IN_KEYS.get(values["lexsn"][0]), keys)


def _labelled_set(uri: str, name: str, texts: Iterable[list[list[_Token]]]) -> LabelledSet:
    words: dict[str, list[Instance]] = {}
    for sentences in texts:
        for token, instance in _instances(sentences):
            words.setdefault(key_field(f"{token.lemma}.{token.pos or 'x'}"), []).append(instance)
    if not words:
        raise InputError(f"{uri} has no word with a sense. Give a labelled file.")
    return LabelledSet(name, words)


def _instances(sentences: list[list[_Token]]) -> Iterator[tuple[_Token, Instance]]:
    """An instance's text is its sentence and those around it."""
    lines = ["".join(f"{token.text} " for token in sentence).replace("_", " ") for sentence in sentences]
    for number, sentence in enumerate(sentences):
        before = "".join(lines[max(number - _SENTENCES_AROUND, 0) : number])
        text = one_line(before + "".join(lines[number : number + _SENTENCES_AROUND + 1]))
        starts = (offsets_of([len(token.text) + 1 for token in sentence]) + len(before)).tolist()
        for token, start in zip(sentence, starts, strict=False):
            if token.keys and (letter := _LETTER.search(token.text)):
                target = Occurrence(token.lemma.replace("_", " "), text, start + letter.start(), token.pos)
                yield token, Instance(token.id, target, dict.fromkeys(token.keys, 1.0))
