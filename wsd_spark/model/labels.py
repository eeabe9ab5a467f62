"""A few words that say what a sense means, and not what its siblings do."""

from collections.abc import Sequence
from itertools import zip_longest

_LABEL_WORDS = 3
_LEADING = 2  # so many candidates of the best kind come before any other
_STEM_LETTERS = 5  # words that start with so many of the same letters are taken for forms of one
_SHORTEST_STEM, _LONGEST_ENDING = 3, 3  # and so are a shorter word and the same with an ending


def by_substitutes(substitutes: Sequence[str], context: Sequence[str]) -> list[str]:
    """Candidates, best first: two substitutes, and then in turn a context word and another substitute."""
    pairs = zip_longest(context, substitutes[_LEADING:])
    return [*substitutes[:_LEADING], *(word for pair in pairs for word in pair if word is not None)]


def by_context(context: Sequence[str], neighbours: Sequence[str]) -> list[str]:
    """Candidates in a model that has no substitutes."""
    return [*context[:_LEADING], *neighbours, *context[_LEADING:]]


def label(word: str, candidates: list[str], of_siblings: Sequence[list[str]] = ()) -> str:
    """The first few candidates that no sibling ranks as high, and that are no forms of each other or the word."""
    chosen = [word]
    for rank, candidate in enumerate(candidates):
        is_own = not any(candidate in others[: rank + 1] for others in of_siblings)
        if is_own and not any(_are_forms(candidate, other) for other in chosen):
            chosen.append(candidate)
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
