"""Resolving nested constructs from the inside out, in one pass."""

from collections.abc import Callable

from wsd_spark.corpus.wikitext.passes import doubles

MAX_DEPTH = 100


class TooDeepError(Exception):
    """Constructs nest more than `MAX_DEPTH` deep."""


def resolve(text: bytes, brackets: bytes, render: Callable[[bytes], bytes], unmatched: bytes = b"") -> bytes:
    """Replace each construct by `render` of its content, in which inner constructs are already replaced.

    Its `brackets` are doubled. A pair with no partner becomes `unmatched`, and the text around it is kept.
    """
    opener = brackets[0]
    output: list[bytes] = []
    starts: list[int] = []  # in `output`, of each open construct
    depths = [0]  # the deepest that has been closed outside them all, and inside each
    done = 0
    for place in doubles(text, brackets):
        piece = text[done:place]
        done = place + 2
        if text[place] == opener:
            output += piece, unmatched
            starts.append(len(output))
            depths.append(0)
        elif starts:
            start = starts.pop()
            depth = depths.pop() + 1
            if depth > MAX_DEPTH:  # the limit bounds how often one character is copied
                raise TooDeepError
            if depth > depths[-1]:
                depths[-1] = depth
            output[start - 1 :] = [render(b"".join([*output[start:], piece]) if depth > 1 else piece)]
        else:
            output += piece, unmatched
    return b"".join([*output, text[done:]])
