"""SemEval-2010 task 14 and SemEval-2013 task 13: a folder of `gold.key` and one XML file for each word."""

from collections.abc import Iterator
from xml.etree.ElementTree import Element

from wsd_spark import locations, storage
from wsd_spark.errors import InputError, line_error
from wsd_spark.evaluation.readers.keys import read_key
from wsd_spark.evaluation.readers.lines import read_xml
from wsd_spark.evaluation.readers.word_forms import find_form, find_likest
from wsd_spark.evaluation.sets import Instance, LabelledSet, occurrence
from wsd_spark.model.results import Occurrence

_GOLD = "gold.key"
_PARTS_OF_SPEECH = {"n": "n", "v": "v", "j": "a", "a": "a", "r": "r"}


def is_semeval(folder: str) -> bool:
    return storage.exists(locations.join(folder, _GOLD))


def read_semeval(folder: str, name: str) -> LabelledSet:
    occurrences: dict[str, Occurrence] = {}
    guesses: list[str] = []
    graded = False
    for entry in storage.entries(folder, recursive=True):
        if entry.uri.endswith(".xml") and not locations.name(entry.uri).startswith("."):
            root = read_xml(entry.uri)
            graded = root.tag == "instances"
            occurrences.update(
                _marked_tokens(entry.uri, root) if graded else _marked_sentences(entry.uri, root, guesses)
            )
    words: dict[str, list[Instance]] = {}
    key = locations.join(folder, _GOLD)
    for line in read_key(key):
        if line.id not in occurrences:
            raise line_error(key, line.number, f"no XML file has the instance {line.id}. Add it, or remove the line.")
        words.setdefault(line.word, []).append(Instance(line.id, occurrences[line.id], line.weights))
    notes = [f"{first} Instances with such a guess: {len(guesses):,}." for first in guesses[:1]]
    return LabelledSet(name, words, graded, tuple(notes), key)


def _marked_sentences(uri: str, root: Element, guesses: list[str]) -> Iterator[tuple[str, Occurrence]]:
    """2010: `<lie.v.1>before<TargetSentence>...</TargetSentence>after</lie.v.1>`."""
    for element in root:
        marked = element.find("TargetSentence")
        if marked is None or element.tag.count(".") < 2:
            raise InputError(f"{uri}: <{element.tag}> is not a SemEval instance. Move the file out of the set.")
        word, pos, _ = element.tag.rsplit(".", 2)
        before = f"{element.text or ''} "
        sentence = marked.text or ""
        match = find_form(word, sentence)
        if match is None and (match := find_likest(word, sentence)):  # the set has dialect spellings
            guesses.append(f"{uri}: took {match[0]!r} for a form of {word!r} in {element.tag}.")
        if match is None:
            raise InputError(f"{uri}: {word!r} is not in the target sentence of {element.tag}. Correct the sentence.")
        text = f"{before}{sentence} {marked.tail or ''}"
        yield element.tag, occurrence(word, text, len(before) + match.start(), _PARTS_OF_SPEECH.get(pos))


def _marked_tokens(uri: str, root: Element) -> Iterator[tuple[str, Occurrence]]:
    """2013: `<instance id lemma partOfSpeech token tokenStart>...</instance>`."""
    for number, element in enumerate(root, 1):
        instance, word, token, start = (element.get(name, "") for name in ("id", "lemma", "token", "tokenStart"))
        text = element.text or ""
        if not (instance and word and token and start.isdecimal() and text.startswith(token, int(start))):
            raise InputError(
                f"{uri}: instance {instance or number} needs an id, a lemma, and a token that is at tokenStart. "
                "Correct its attributes."
            )
        yield instance, occurrence(word, text, int(start), _PARTS_OF_SPEECH.get(element.get("partOfSpeech", "")))
