"""Resolving nested constructs from the inside out, in one pass."""

import re
from collections.abc import Callable
from functools import cache

MAX_DEPTH = 100


class TooDeepError(Exception):
    """Constructs nest more than `MAX_DEPTH` deep."""


@cache
def _splitter(bracket: str) -> Callable[[str], list[str]]:
    """As `str.split`, which is slower to find two characters."""
    return re.compile(re.escape(bracket)).split


def resolve(text: str, opener: str, closer: str, render: Callable[[str], str], unmatched: str = "") -> str:
    """Replace each construct by `render` of its content, in which inner constructs are already replaced.

    A bracket with no partner becomes `unmatched`, and the text around it is kept.
    """
    split_at_closers = _splitter(closer)
    lead, *opened = _splitter(opener)(text)
    output = [unmatched.join(split_at_closers(lead))]
    starts: list[int] = []
    depths: list[int] = []  # of each open construct, counting what has been closed inside it
    for piece in opened:
        content, *closed = split_at_closers(piece)
        if len(closed) == 1 and not starts:  # the usual case, which needs no stack
            output += render(content), closed[0]
            continue
        starts.append(len(output))
        depths.append(1)
        output += unmatched, content
        for following in closed:
            if starts:
                _close(output, starts.pop(), depths, render)
            else:
                output.append(unmatched)
            output.append(following)
    return "".join(output)


def _close(output: list[str], start: int, depths: list[int], render: Callable[[str], str]) -> None:
    depth = depths.pop()
    if depth > MAX_DEPTH:  # the limit bounds how often one character is copied
        raise TooDeepError
    if depths:
        depths[-1] = max(depths[-1], depth + 1)
    output[start:] = [render("".join(output[start + 1 :]))]
