import gzip
import json
import re
import textwrap

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

BOOK = [
    "The boatman rowed down the river past the reeds and the willows, against the stream, "
    "and tied up at the muddy bank.",
    "Next morning he left.",
]
WORDS = "a the river bank of old well-known boatman rowed slowly past Oxford and 1990 willows".split()  # noqa: SIM905


def paragraphs(count):
    random = np.random.default_rng(0)
    sentences = [" ".join(["Then", *random.choice(WORDS, random.integers(5, 25))]) + "." for _ in range(3 * count)]
    return [" ".join(sentences[at : at + 3]) for at in range(0, len(sentences), 3)]


def test_a_wrapped_book_has_a_document_for_each_paragraph(read, cases):
    corpus = read(cases / "wrapped-book.txt")
    assert corpus["text"] == BOOK
    assert corpus["id"] == ["wrapped-book.txt:1", "wrapped-book.txt:5"]
    assert "Text files read as wrapped paragraphs (input.lines): 1" in corpus.tally.lines()
    assert len(read(cases / "wrapped-book.txt", lines="documents")["text"]) == 4


@pytest.mark.parametrize("part_bytes", [500, 10**6])
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r\r\n", "\n\n"])
def test_wrapping_a_file_changes_no_text(read, save, part_bytes, line_end):
    wrapped = "\n \n".join(textwrap.fill(text, 72, initial_indent="    ") for text in paragraphs(100))
    assert read(save("a.txt", wrapped.replace("\n", line_end)), part_bytes=part_bytes)["text"] == paragraphs(100)


def test_short_lines_end_paragraphs_where_no_blank_lines_do(read, save):
    found = read(save("a.txt", "\n".join(textwrap.fill(text, 70) for text in paragraphs(100))))["text"]
    assert " ".join(found) == " ".join(paragraphs(100))
    assert len(set(found) & set(paragraphs(100))) > 80  # one whose last line is full cannot be told from the next


def test_an_indent_starts_a_paragraph_where_no_blank_line_does(read, save):
    wrapped = "\n".join(textwrap.fill(text, 70, initial_indent="   ") for text in paragraphs(100))
    assert read(save("a.txt", wrapped))["text"] == paragraphs(100)


@pytest.mark.parametrize("line_end", ["\n", "\n\n"])
@pytest.mark.parametrize("change", [str, str.lower, lambda text: text.lower().replace(".", "")])
def test_a_sentence_a_line_stays_as_it_is(read, save, change, line_end):
    lines = [change(sentence) for text in paragraphs(100) for sentence in re.split(r"(?<=\.) ", text)]
    corpus = read(save("a.txt", line_end.join(lines)))
    assert corpus["text"] == lines
    assert "Text files read as a document a line (input.lines): 1" in corpus.tally.lines()


def test_snippets_of_one_length_stay_apart(read, save):
    lines = [textwrap.shorten(text[20:].lower(), 80, placeholder="").rstrip(".") for text in paragraphs(200)]
    assert read(save("a.txt", "\n".join(lines)))["text"] == lines


@pytest.mark.parametrize("change", [str, str.upper])
def test_widths_may_vary_and_sentences_may_follow(read, save, change):
    texts = list(map(change, paragraphs(300)))
    wrapped = [textwrap.fill(text, 60 + 20 * (number // 10 % 2)) for number, text in enumerate(texts)]
    sentences = [f"Sentence {number} ends here." for number in range(1500)]
    assert read(save("a.txt", "\n\n".join([*wrapped, "\n".join(sentences)])))["text"] == texts + sentences


def test_wrapping_can_be_declared(read, save):
    assert read(save("a.txt", "One.\nTwo.\n\nThree.\n"), lines="wrapped")["text"] == ["One. Two.", "Three."]


def test_cells_are_unwrapped_at_the_same_offsets(read, save, cases, tmp_path):
    cell = (cases / "wrapped-book.txt").read_text()
    pq.write_table(pa.table({"text": ["Another.", cell]}), tmp_path / "a.parquet")
    save("a.jsonl", f'{{"text": "Another."}}\n{json.dumps({"text": cell})}')
    save("a.csv", f'text\nAnother.\n"{cell}"')
    for name in "a.parquet", "a.jsonl", "a.csv":
        assert read(tmp_path / name)["text"] == ["Another.", "\n\n".join(BOOK) + "\n"]
        assert read(tmp_path / name, lines="documents")["text"] == ["Another.", cell]


def test_a_real_book_gives_its_paragraphs(read, data):
    path = data / "formats" / "wind-in-the-willows.txt.gz"
    blocks = filter(str.strip, re.split(r"\n\s*\n", gzip.decompress(path.read_bytes()).decode("utf-8-sig")))
    assert [re.findall(r"\w+", text) for text in read(path)["text"]] == [re.findall(r"\w+", text) for text in blocks]
