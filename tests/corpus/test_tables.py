import gzip
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from wsd_spark.corpus.tables import Columns, read_table
from wsd_spark.errors import InputError

TEXTS = ["One, two; three", 'Say "hi"\nagain']
CLEAN = 'id,text\na,"One, two; three"\nb,"Say ""hi""\nagain"\n'


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", CLEAN),
        ("a.CSV", "\ufeff" + CLEAN.replace("\n", "\r\n")),
        ("a.csv", 'sep=;\nID; Text ;\na;"One, two; three";\n;;\nb;"Say ""hi""\nagain";'),
        ("a.csv", 'Export of May\n\nid, text\na, "One, two; three"\nid, text\nb, "Say ""hi""\nagain"\n'),
        ("a.tsv", 'Text\tid\nOne, two; three\ta\n"Say ""hi""\nagain"\tb\n'),
        ("a.jsonl", f'{{"id": "a", "text": "{TEXTS[0]}"}}\n\n{json.dumps({"Text": TEXTS[1], "id": "b"})}'),
        ("unnamed", "\n".join(json.dumps({"id": id_, "text": text}) for id_, text in zip("ab", TEXTS, strict=True))),
    ],
)
def test_tables_as_people_save_them(read, save, name, content):
    corpus = read(save(name, content))
    assert corpus["id"] == ["a", "b"]
    assert corpus["text"] == TEXTS
    assert corpus.tally.bad == 0


def test_quotes_are_text_in_a_tsv_with_no_quoting(read, save):
    texts = ['"Go," she said', '"Unclosed', 'A nail of 5"', '"Unclosed again', "Plain"]
    assert read(save("a.tsv", "id\ttext\n" + "".join(f"1\t{text}\n" for text in texts)))["text"] == texts


def test_a_single_column_keeps_its_commas(read, save):
    corpus = read(save("a.csv", "body\nOne, two\n"), text_column="body")
    assert corpus["id"] == ["a.csv:2"]
    assert corpus["text"] == ["One, two"]


def test_bad_csv_rows_are_counted_and_spoil_no_others(read, save):
    corpus = read(save("a.csv", 'id,text\n1,a,b\n2\n3,"open\n4,kept\n5,\n'))
    assert corpus["text"] == ["kept"]
    assert corpus.tally.bad == 3
    assert corpus.tally.skipped["no text"] == 1
    assert corpus.tally.examples[2].endswith("a.csv, line 4: unbalanced quotes")


@pytest.mark.parametrize("part_bytes", [20, 10**6])
def test_bad_json_lines_are_counted(read, save, part_bytes):
    bad = ['{"text": ', "[1]", '{"other": 1}', '{"text": [1]}', r'{"text": "\ud800"}', "[" * 2000]
    corpus = read(save("a.jsonl", "\n".join(['{"text": "a"}', *bad, '{"text": "b"}'])), part_bytes=part_bytes)
    assert corpus["text"] == ["a", "b"]
    assert corpus.tally.bad == len(bad)


def test_only_wikiextractor_json_is_cleaned(read, save):
    records = [{"url": url, "title": "A", "text": "A\n\nB &amp; C"} for url in ("https://x.example?curid=1", "")]
    assert read(save("wiki_00", "\n".join(map(json.dumps, records))))["text"] == ["B & C", "A\n\nB &amp; C"]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "id;body\n1;x\n", r"a\.csv has no column 'text'; it has 'id', 'body'\.\n.*input\.text_column"),
        ("a.jsonl", '{"body": "x"}\n', r"a\.jsonl has no column 'text'; it has 'body'"),
        ("a.csv", "text,text\na,b\n", "2 columns named 'text'"),
        ("a.json", '[{"text": "a"}]', "not JSON Lines"),
        ("a.parquet", "PAR1 and then nothing", r"a\.parquet cannot be read"),
    ],
)
def test_unusable_tables_name_the_cause(read, save, name, content, message):
    with pytest.raises(InputError, match=message):
        read(save(name, content))


@pytest.mark.parametrize("part_bytes", [100, 10**6])
def test_parquet(read, tmp_path, part_bytes):
    text = pa.array(["a", None, " ", "b", "c"]).dictionary_encode()
    pq.write_table(pa.table({"Text": text, "id": [1, 2, 3, 4, None]}), tmp_path / "a.parquet", row_group_size=2)
    corpus = read(tmp_path, part_bytes=part_bytes)
    assert corpus["id"] == ["1", "4", "a.parquet:5"]
    assert corpus["title"] == [""] * 3
    assert corpus["text"] == ["a", "b", "c"]
    assert corpus.tally.skipped == {"no text": 2}
    assert (len(corpus.plan.parts)) == (3 if part_bytes == 100 else 1)


@pytest.mark.parametrize(("table", "message"), [({"body": ["a"]}, "no column 'text'"), ({"text": [[1]]}, "holds list")])
def test_parquet_needs_a_column_of_text(read, tmp_path, table, message):
    pq.write_table(pa.table(table), tmp_path / "a.parquet")
    with pytest.raises(InputError, match=message):
        read(tmp_path)


def test_read_table_gives_named_columns_and_allows_no_bad_row(save):
    columns = Columns(["text", "id"], ["sense"])
    rows = read_table(str(save("a.csv.gz", gzip.compress(CLEAN.encode()))), columns)
    assert list(rows) == [(2, [TEXTS[0], "a", None]), (3, [TEXTS[1], "b", None])]
    with pytest.raises(InputError, match="line 5: fewer fields"):
        list(read_table(str(save("a.csv", CLEAN + "c\n")), columns))
