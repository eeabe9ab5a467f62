"""The sentence around an occurrence."""

import re

_REACH = 130
_LONGEST_WORD = 30
_CLOSERS = "\"')”»"
_END = f"[{_CLOSERS}]*[.!?][{_CLOSERS}]*"
_AT_A_MARK = rf"(?=[\n\r.!?{_CLOSERS}])"  # it rules out nothing more, and halves the time of a search
_LAST_BREAK = re.compile(rf".*{_AT_A_MARK}(?:[\n\r]|(?<=\w{{3}}){_END} +(?=[^a-z]|$))", re.DOTALL)
_FIRST_BREAK = re.compile(rf"{_AT_A_MARK}(?:(?=[\n\r])|(?:(?<=\w{{3}})|^){_END}(?= [^a-z]|$))")
_WHOLE_END = re.compile(f"[.!?][{_CLOSERS}]*$")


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


def shown_with(text: str, offset: int) -> tuple[int, int]:
    """The characters whose sentence, as `sentence_at` gives it, may take in an offset."""
    first = max(offset - _REACH - _LONGEST_WORD, 0)
    last = offset + _REACH + 1
    opening = _LAST_BREAK.match(text, first, offset)
    closing = _FIRST_BREAK.search(text, offset, last)
    return opening.end() if opening else first, closing.end() if closing else last
