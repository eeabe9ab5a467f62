"""A dictionary as a network: senses belong to concepts, and edges join concepts."""

from dataclasses import dataclass, field
from typing import NamedTuple


class SenseEntry(NamedTuple):
    """One sense of one lemma. A sense with several spellings has an entry for each, and the first is its headword."""

    key: str
    lemma: str
    pos: str | None
    concept: str  # the id of its synset or, where there are no synsets, its own key
    frequency: float = 0


@dataclass
class Lexicon:
    """A lemma's entries are in the dictionary's own order."""

    uri: str
    language: str = ""
    entries: list[SenseEntry] = field(default_factory=list)
    glosses: dict[str, str] = field(default_factory=dict)
    examples: dict[str, str] = field(default_factory=dict)  # by concept, all its example sentences as one text
    edges: list[tuple[str, str]] = field(default_factory=list)
    """Pairs of concepts. Their direction does not matter."""
    forms: list[tuple[str, str, str | None]] = field(default_factory=list)
    """Other forms that the dictionary lists, each with its lemma and part of speech."""
    sense_keys: dict[str, str] = field(default_factory=dict)  # Princeton's, by the lexicon's own key
    translated_glosses: dict[str, str] = field(default_factory=dict)  # in another language, and so only shown
    notes: list[str] = field(default_factory=list)


def part_of_speech(tag: str) -> str | None:
    """One of n, v, a, r and x, from the tags of WordNet, SALDO or Universal Dependencies."""
    return _TAGS.get(tag.lower(), "x") if tag and tag != "u" else None


_NAMES = {
    "n": "n noun propn nn nnm nna pm pmm pma",
    "v": "v verb vb vbm vba",
    "a": "a s j adj adjective av avm ava",
    "r": "r adv adverb ab abm aba",
}
_TAGS = {tag: pos for pos, tags in _NAMES.items() for tag in tags.split()}
