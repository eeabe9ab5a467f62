"""Where the tokens of some texts are."""

from typing import NamedTuple

from wsd_spark.arrays import Array


class Spans(NamedTuple):
    """The tokens of several texts that are joined by line ends."""

    text: str
    characters: Array  # the code points of `text`
    starts: Array
    stops: Array
    line_ends: Array
    punctuation: Array  # the places of the punctuation and symbols between tokens
    text_starts: Array  # where each of the texts starts in `text`, and one more entry past the end

    def spellings(self) -> list[str]:
        return [self.text[start:stop] for start, stop in zip(self.starts.tolist(), self.stops.tolist(), strict=True)]

    def take(self, tokens: Array) -> "Spans":
        return self._replace(starts=self.starts[tokens], stops=self.stops[tokens])
