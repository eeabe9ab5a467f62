"""A few words that say what a sense means, and not what its siblings do."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, repeat, zip_longest

Words = Sequence[str]

_LABEL_WORDS = 3
_LEADING = 2  # so many candidates of the best kind come before any other
_STEM_LETTERS = 5  # words that start with so many of the same letters are taken for forms of one
_SHORTEST_STEM, _LONGEST_ENDING = 3, 3  # and so are a shorter word and the same with an ending
_GLOSS_CHARACTERS = 60


def labels_of(word: str, contexts: Sequence[Words], others: Sequence[Words], are_substitutes: bool) -> list[str]:
    """For a word's senses, from each one's context words and its substitutes or, failing those, its neighbours."""
    if not are_substitutes:
        return [label(word, candidates) for candidates in map(by_context, contexts, others)]
    if len(contexts) == 1:  # as for most words, which then need only their first few candidates
        return [label(word, by_substitutes(others[0], contexts[0]))]
    lists = list(map(list, map(by_substitutes, others, contexts)))
    return [label(word, own, [other for other in lists if other is not own]) for own in lists]


def gloss_or(gloss: str, otherwise: str) -> str:
    """The start of a dictionary's gloss is a better label."""
    if len(gloss) > _GLOSS_CHARACTERS:
        return gloss[:_GLOSS_CHARACTERS].rsplit(" ", 1)[0] + "..."
    return gloss or otherwise


def by_substitutes(substitutes: Sequence[str], context: Sequence[str]) -> Iterator[str]:
    """Candidates, best first: two substitutes, and then in turn a context word and another substitute."""
    pairs = zip_longest(context, substitutes[_LEADING:])
    return chain(substitutes[:_LEADING], filter(None, chain.from_iterable(pairs)))


def by_context(context: Sequence[str], neighbours: Sequence[str]) -> list[str]:
    """Candidates in a model that has no substitutes."""
    return [*context[:_LEADING], *neighbours, *context[_LEADING:]]


def label(word: str, candidates: Iterable[str], of_siblings: Sequence[list[str]] = ()) -> str:
    """The first few candidates that no sibling ranks as high, and that are no forms of each other or the word."""
    chosen = [word]
    stems = [word[:_SHORTEST_STEM]]  # few words share one, and only those can be forms of each other
    taken: set[str] = set()
    for rank, candidate in enumerate(candidates):
        for others in of_siblings:
            taken.update(others[rank : rank + 1])
        stem = candidate[:_SHORTEST_STEM]
        if candidate in taken or (stem in stems and any(map(_are_forms, chosen, repeat(candidate)))):
            continue
        chosen.append(candidate)
        stems.append(stem)
        if len(chosen) > _LABEL_WORDS:
            break
    return ", ".join(chosen[1:])


def _are_forms(a: str, b: str) -> bool:
    shorter, longer = (a, b) if len(a) < len(b) else (b, a)
    if not longer.startswith(shorter[:_STEM_LETTERS]):
        return False
    if len(shorter) >= _STEM_LETTERS or a == b:
        return True
    return len(shorter) >= _SHORTEST_STEM and len(longer) - len(shorter) <= _LONGEST_ENDING
