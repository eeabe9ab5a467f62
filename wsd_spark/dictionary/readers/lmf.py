"""The two dialects of Lexical Markup Framework XML: the Global WordNet Association's WN-LMF, and SALDO's."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from wsd_spark.corpus import files
from wsd_spark.dictionary.lexicon import Lexicon, SenseEntry, part_of_speech
from wsd_spark.errors import InputError

_LANGUAGES = {"eng": "en", "swe": "sv"}
_SALDO_ROOT = "PRIM..1"  # stands above the senses that have no descriptor, and is no word


@dataclass
class Wordnet:
    """One of the lexicons of a file."""

    lexicon: Lexicon
    id: str = ""
    required: dict[str, str] = field(default_factory=dict)  # the versions of those that have its relations, by id
    meanings: dict[str, str] = field(default_factory=dict)  # each synset's entry in the interlingual index


def read_lmf(uris: Sequence[str]) -> list[Wordnet]:
    wordnets = []
    concepts: dict[str, str] = {}
    lemmas: dict[str, Element] = {}
    for uri in uris:
        wordnet = Wordnet(Lexicon(uri))
        for element in _elements(uri):
            lemma = element.find("Lemma")
            if element.tag in ("Lexicon", "LexiconExtension"):  # it ends after all that it holds
                wordnets.append(_described(wordnet, element))
                wordnet = Wordnet(Lexicon(uri))
            elif element.tag.endswith("Synset"):
                _add_synset(wordnet, element)
            elif lemma is not None and "writtenForm" not in lemma.attrib:
                _add_saldo_entry(wordnet.lexicon, element, lemma)
            else:  # an extension's entry has the id of the one that it extends, and no lemma of its own
                if lemma is not None:
                    lemmas[element.get("id", "")] = lemma
                _add_wordnet_entry(wordnet.lexicon, element, lemmas.get(element.get("id", "")), concepts)
            element.clear()
    for lexicon in (wordnet.lexicon for wordnet in wordnets):
        lexicon.edges = [(concepts.get(a, a), concepts.get(b, b)) for a, b in lexicon.edges if b != _SALDO_ROOT]
    return wordnets


def _described(wordnet: Wordnet, element: Element) -> Wordnet:
    language = (element.get("language") or _features(element).get("language", "")).partition("-")[0].lower()
    wordnet.lexicon.language = _LANGUAGES.get(language, language)
    wordnet.id = element.get("id", "")
    for other in element.findall("Requires"):
        wordnet.required[other.get("id") or other.get("ref", "")] = other.get("version", "")
    return wordnet


def _elements(uri: str) -> Iterator[Element]:
    wanted = {"LexicalEntry", "ExternalLexicalEntry", "Synset", "ExternalSynset", "Lexicon", "LexiconExtension"}
    try:
        with files.open_binary(uri) as file:
            yield from (element for _, element in ElementTree.iterparse(file) if element.tag in wanted)
    except ElementTree.ParseError as error:
        raise files.bad_xml(uri, error) from None


def _features(element: Element) -> dict[str, str]:
    return {feature.get("att", ""): feature.get("val", "") for feature in element.findall("feat")}


def _add_saldo_entry(lexicon: Lexicon, element: Element, lemma: Element) -> None:
    spellings = [_features(form) for form in lemma.findall("FormRepresentation") or [lemma]]
    for sense in element.findall("Sense"):
        key = sense.get("id", "")
        own = key.rpartition("..")[0].replace("_", " ")
        for form in sorted(spellings, key=lambda form: form.get("writtenForm") != own):
            if "writtenForm" in form:
                lexicon.entries.append(
                    SenseEntry(key, form["writtenForm"], part_of_speech(form.get("partOfSpeech", "")), key)
                )
        targets = [target for edge in sense.findall("SenseRelation") for target in edge.get("targets", "").split()]
        lexicon.edges += [(key, target) for target in targets]


def _add_wordnet_entry(lexicon: Lexicon, element: Element, lemma: Element | None, concepts: dict[str, str]) -> None:
    for sense in [*element.findall("Sense"), *element.findall("ExternalSense")]:
        key = sense.get("id", "")
        lexicon.edges += [(key, edge.get("target", "")) for edge in sense.findall("SenseRelation")]
        if lemma is None or sense.tag != "Sense":
            continue
        written = lemma.get("writtenForm", "")
        pos = part_of_speech(lemma.get("partOfSpeech", ""))
        concepts[key] = sense.get("synset", key)
        for name, value in sense.attrib.items():
            if name.endswith("}identifier") and "%" in value:  # Dublin Core's, whose address has changed
                lexicon.sense_keys[key] = value.strip()
        counts = [re.fullmatch(r"\s*(\d+)\s*", count.text or "") for count in sense.findall("Count")]
        if not all(counts):
            raise InputError(f"{lexicon.uri}: a <Count> of {key} is not a whole number. Correct it.")
        lexicon.entries.append(
            SenseEntry(key, written, pos, concepts[key], sum(int(count[1]) for count in counts if count))
        )
        lexicon.forms += [(form.get("writtenForm", ""), written, pos) for form in element.findall("Form")]
        _add_examples(lexicon, concepts[key], sense)


def _add_synset(wordnet: Wordnet, element: Element) -> None:
    lexicon = wordnet.lexicon
    concept = element.get("id", "")
    if (meaning := element.get("ili", "")) not in ("", "in"):  # the latter only proposes an entry
        wordnet.meanings[concept] = meaning
    lexicon.glosses[concept] = lexicon.glosses.get(concept) or element.findtext("Definition", "")
    lexicon.edges += [(concept, edge.get("target", "")) for edge in element.findall("SynsetRelation")]
    _add_examples(lexicon, concept, element)


def _add_examples(lexicon: Lexicon, concept: str, element: Element) -> None:
    for example in element.findall("Example"):
        lexicon.examples[concept] = f"{lexicon.examples.get(concept, '')} {example.text or ''}"
