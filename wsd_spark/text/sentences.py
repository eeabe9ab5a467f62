"""The sentence around an occurrence."""

import re

_REACH = 130
_LAST_BREAK = re.compile(r".*(?:[\n\r]|\w{3}[\"')”»]*[.!?][\"')”»]* +(?=[^a-z]|$))", re.DOTALL)
_FIRST_BREAK = re.compile(r"(?=[\n\r])|(?:(?<=\w{3})|^)[\"')”»]*[.!?][\"')”»]*(?= [^a-z]|$)")
_WHOLE_END = re.compile(r"[.!?][\"')”»]*$")


def sentence_at(text: str, start: int, stop: int) -> tuple[str, int]:
    """The sentence that holds `text[start:stop]`, cut between words if it is long, and where that starts in it."""
    before, after = text[max(start - _REACH, 0) : start], text[stop : stop + _REACH]
    if found := _LAST_BREAK.match(before):
        before = before[found.end() :]
    elif start > _REACH:
        before = "… " + before.partition(" ")[2]
    if found := _FIRST_BREAK.search(after):
        after = after[: found.end()]
    elif stop + _REACH < len(text):
        after = after.rpartition(" ")[0] + " …"
    return before + text[start:stop] + after, len(before)


def is_whole(sentence: str) -> bool:
    """Whether what `sentence_at` gave is uncut, and ends as a sentence does, not as a heading or a list item."""
    return not sentence.startswith("… ") and _WHOLE_END.search(sentence) is not None
