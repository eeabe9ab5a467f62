"""Resolving nested constructs from the inside out, in one pass."""

import re
from collections.abc import Callable

GAP = "\x01"
"""Marks where something was dropped, so that the punctuation around it can be mended. XML cannot hold it."""

MAX_DEPTH = 100


class TooDeepError(Exception):
    """Constructs nest more than `MAX_DEPTH` deep."""


def resolve(text: str, brackets: re.Pattern[str], render: Callable[[str], str], unmatched: str = "") -> str:
    """Replace each construct by `render` of its content, in which inner constructs are already replaced.

    `brackets` has three groups: the content of a construct that holds no other, an opener, and a closer.
    A bracket with no partner becomes `unmatched`, and the text around it is kept.
    """
    pieces = iter(brackets.split(text))
    output = [next(pieces)]
    starts: list[int] = []
    depths: list[int] = []  # for each open construct, the deepest nesting completed inside it
    for content, opener, _, following in zip(pieces, pieces, pieces, pieces, strict=True):
        if content is not None:
            output.append(render(content))
        elif opener is not None:
            starts.append(len(output))
            depths.append(1)
            output.append(unmatched)
        elif starts:
            start, depth = starts.pop(), depths.pop() + 1
            if depth > MAX_DEPTH:  # the limit bounds how often one character is copied
                raise TooDeepError
            if depths:
                depths[-1] = max(depths[-1], depth)
            output[start:] = [render("".join(output[start + 1 :]))]
        else:
            output.append(unmatched)
        output.append(following)
    return "".join(output)
