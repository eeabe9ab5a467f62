"""One lexicon from several wordnets: those of one language, with the relations of those that they require."""

from collections.abc import Iterable

from wsd_spark.dictionary.lexicon import Lexicon
from wsd_spark.dictionary.readers.lmf import Wordnet
from wsd_spark.errors import InputError


def combined(uri: str, wordnets: list[Wordnet], language: str) -> Lexicon:
    """`language` chooses among several."""
    chosen = _of_one_language(uri, wordnets, language)
    lexicon = _merged(uri, (wordnet.lexicon for wordnet in chosen))
    others = [wordnet for wordnet in wordnets if all(wordnet is not own for own in chosen)]
    for wordnet in (wordnet for wordnet in chosen if wordnet.required):
        # The index joins any two wordnets, so another can stand in for the one that is named.
        if sources := [other for other in others if other.id in wordnet.required] or others:
            for source in sources:
                _borrow(lexicon, wordnet, source)
        else:
            _do_without(lexicon, wordnet)
    return lexicon


def _of_one_language(uri: str, wordnets: list[Wordnet], language: str) -> list[Wordnet]:
    candidates = [wordnet for wordnet in wordnets if wordnet.lexicon.language == language] or wordnets
    required = {name for wordnet in candidates for name in wordnet.required}
    chosen = [wordnet for wordnet in candidates if wordnet.id not in required] or candidates
    if len(languages := {wordnet.lexicon.language for wordnet in chosen} - {""}) > 1:
        raise InputError(
            f"{uri} holds lexicons of several languages: {', '.join(sorted(languages))}. "
            f"Name one of them in lexicon.language, which is {language or 'not set'}."
        )
    return chosen


def _merged(uri: str, lexicons: Iterable[Lexicon]) -> Lexicon:
    whole = Lexicon(uri)
    for lexicon in lexicons:
        whole.language = whole.language or lexicon.language
        whole.entries += lexicon.entries
        whole.edges += lexicon.edges
        whole.forms += lexicon.forms
        whole.sense_keys |= lexicon.sense_keys
        for concept, gloss in lexicon.glosses.items():
            whole.glosses[concept] = whole.glosses.get(concept) or gloss
        for concept, examples in lexicon.examples.items():
            whole.examples[concept] = whole.examples.get(concept, "") + examples
    return whole


def _borrow(lexicon: Lexicon, wordnet: Wordnet, source: Wordnet) -> None:
    """The relations and definitions of the synsets that mean the same. Those in another language are no context."""
    own = {meaning: concept for concept, meaning in wordnet.meanings.items()}
    ours = {theirs: own[meaning] for theirs, meaning in source.meanings.items() if meaning in own}
    edges = source.lexicon.edges
    if source.lexicon.language != lexicon.language:
        lexicon.edges += [(ours[a], ours[b]) for a, b in edges if a in ours and b in ours]
        lexicon.translated_glosses |= {ours[theirs]: source.lexicon.glosses[theirs] for theirs in ours}
        return
    lexicon.edges += [(ours.get(a, a), ours.get(b, b)) for a, b in edges]
    for theirs, gloss in source.lexicon.glosses.items():
        concept = ours.get(theirs, theirs)
        lexicon.glosses[concept] = lexicon.glosses.get(concept) or gloss
    lemmas = ((entry.concept, entry.lemma) for entry in source.lexicon.entries)
    for theirs, words in [*source.lexicon.examples.items(), *lemmas]:
        concept = ours.get(theirs, theirs)
        lexicon.examples[concept] = f"{lexicon.examples.get(concept, '')} {words}"


def _do_without(lexicon: Lexicon, wordnet: Wordnet) -> None:
    """Only if most of its synsets have a definition or a relation of their own."""
    names = " and ".join(f"{name} {version}".strip() for name, version in wordnet.required.items())
    message = f"{wordnet.lexicon.uri} requires the wordnet {names}. Give that file too, after this one."
    concepts = {entry.concept for entry in wordnet.lexicon.entries}
    placed = {concept for edge in lexicon.edges for concept in edge} | set(filter(lexicon.glosses.get, concepts))
    if 2 * len(concepts & placed) < len(concepts):
        raise InputError(message)
    lexicon.notes.append(message)
