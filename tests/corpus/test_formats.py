import gzip
import io
import json
import shutil
import tarfile

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from wsd_spark.errors import InputError

WEIRS = ["A weir is a dam.\n\nHistory\nWeirs are old.", "A lock lifts boats."]
DOCUMENTS = {
    "crawl.warc.wet": {"http://example.org/a": "The seal slept on the rocks.\nIt woke at noon."},
    "treebank.conllu": {"s1": "Banks lend money"},
    "cirrus.json": {"11": "A weir is a low dam across a river.", "12": "A lock lifts boats between levels."},
    "enterprise.ndjson": {"11": "A weir is a low dam."},
    "html-in-text.jsonl": {"1": "The bank closed early."},
}


def by_id(corpus):
    assert not corpus.tally.bad
    return dict(zip(corpus["id"], corpus["text"], strict=True))


@pytest.mark.parametrize("name", DOCUMENTS)
def test_a_format_is_read_under_any_name(read, save, cases, name):
    content = (cases / name).read_bytes()
    for path in cases / name, save("unnamed", content), save(f"{name}.gz".upper(), gzip.compress(content)):
        assert by_id(read(path)) == by_id(read(path, part_bytes=50)) == DOCUMENTS[name]


@pytest.mark.parametrize("name", DOCUMENTS)
@pytest.mark.parametrize(("mark", "line_end"), [("", "\n"), ("", "\r\n"), ("\ufeff", "\n")])
def test_a_file_that_was_saved_again_gives_the_same_or_names_the_cause(read, save, cases, name, mark, line_end):
    path = save(name, mark + (cases / name).read_text().replace("\n", line_end))
    if name.endswith("wet") and mark:
        with pytest.raises(InputError, match=r"other line ends.*byte-order mark"):
            read(path)
    else:
        assert by_id(read(path)) == DOCUMENTS[name]


def test_a_crawl_must_be_whole_and_hold_text(read, save, cases):
    content = (cases / "crawl.warc.wet").read_bytes()
    with pytest.raises(InputError, match="cut off"):
        read(save("a.wet", content[:-20]))
    with pytest.raises(InputError, match="other line ends"):
        read(save("a.wet", content.replace(b"rocks.\nIt", b"rocks.\r\n\r\n\r\nIt")))
    with pytest.raises(InputError, match="has response records"):
        read(save("a.warc", content.replace(b"conversion", b"response")))


def test_a_treebank_with_no_comments_is_spelt_from_its_tokens(read, save):
    rows = [("1", "Voy", "_"), ("2-3", "al", "_"), ("2", "a", "_"), ("3", "el", "_"), ("3.1", "x", "_")]
    rows += [("4", "banco", "SpaceAfter=No"), ("5", ".", "_")]
    sentence = "".join("\t".join([number, form, *"_______", misc]) + "\n" for number, form, misc in rows)
    corpus = read(save("a.conll", f"{sentence}\nnonsense\n"))
    assert (corpus["text"], corpus.tally.bad) == (["Voy al banco."], 1)


def test_real_files_are_read(read, data):
    assert read(data / "formats" / "common-crawl.warc.wet.gz")["id"] == ["https://an.wikipedia.org/wiki/Escopete"]
    assert len(read(data / "formats" / "tr_pud.conllu.xz")["text"]) == 1000


@pytest.mark.parametrize("markup", ["html", "wikitext"])
def test_a_nested_column_can_be_declared_as_markup(read, cases, markup):
    corpus = read(cases / "enterprise.ndjson", text_column=f"article_body.{markup}", markup=markup)
    assert (corpus["text"], corpus["title"]) == (["A weir is a low dam."], ["Weir"])


def test_an_enterprise_dump_is_read_in_its_archive(read, cases, tmp_path):
    page = (cases / "enterprise.ndjson").read_bytes().strip()
    with tarfile.open(tmp_path / "a.json.tar.gz", "w:gz") as archive:
        for number, content in enumerate([page, page.replace(b'{"identifier": 0', b'{"identifier": 6')]):
            member = tarfile.TarInfo(f"{number}.ndjson")
            member.size = len(content)
            archive.addfile(member, io.BytesIO(content))
    corpus = read(tmp_path / "a.json.tar.gz")
    assert (corpus["id"], corpus.tally.skipped) == (["11"], {"not an article": 1})
    with tarfile.open(tmp_path / "b.tar.gz", "w:gz") as archive:
        archive.add(cases / "symbols.txt")
    with pytest.raises(InputError, match="is an archive"):
        read(tmp_path / "b.tar.gz")


@pytest.mark.parametrize(
    ("column", "text"),
    [("Post.Body", "A bank."), ("turns.said", "Hello there.\n\nGood day."), ("tokens", "a river bank")],
)
def test_nested_columns(read, save, tmp_path, column, text):
    turns = [{"said": "Hello there."}, {"said": "Good day."}]
    row = {"post": {"body": "A bank.", "id": 7}, "turns": turns, "tokens": ["a", "river", "bank"]}
    pq.write_table(pa.Table.from_pylist([row]), tmp_path / "a.parquet")
    with pa.ipc.new_file(tmp_path / "a.feather", pa.Table.from_pylist([row]).schema) as writer:
        writer.write(pa.Table.from_pylist([row]))
    for path in tmp_path / "a.parquet", tmp_path / "a.feather", save("a.jsonl", json.dumps(row)):
        assert by_id(read(path, text_column=column, id_column="post.id")) == {"7": text}


@pytest.mark.parametrize(
    ("cell", "text"),
    [
        ("<h1>Banks</h1><script>x()</script><ul><li>One<li>Two\n more</ul>", "Banks\nOne\nTwo more"),
        ("It was fine.<br /><br />Then it sank &amp; burnt.", "It was fine.\nThen it sank & burnt."),
        ('<p>A dam<sup class="mw-ref">[1]</sup>.<table><td>x</table><h2>Zie</h2><li><a>Weir</a>', "A dam."),
        ("If x<y, it pays.<br />Use the <script> tag.", "If x<y, it pays.\nUse the <script> tag."),
        ("A '''weir''' is a [[dam]].\n[[Kategorie:Wehr]]", "A weir is a dam."),
        ("If a<b and c>d, take x[[1]] or {{ y }}.", "If a<b and c>d, take x[[1]] or {{ y }}."),
    ],
)
def test_a_cell_goes_by_its_own_markup(read, tmp_path, cell, text):
    pq.write_table(pa.table({"text": ["<p></p>", cell, "Plain."]}), tmp_path / "a.parquet")
    assert by_id(read(tmp_path / "a.parquet")) == {"a.parquet:2": text, "a.parquet:3": "Plain."}
    assert read(tmp_path / "a.parquet", markup="none", lines="documents")["text"][1] == cell


@pytest.mark.parametrize("name", ["hf-repo", "hf-saved"])
def test_a_hugging_face_folder_gives_only_its_rows(read, cases, tmp_path, name):
    folder = shutil.copytree(cases / name, tmp_path / name)
    if name == "hf-saved":
        shutil.copy(folder / "data-00000-of-00001.arrow", folder / "cache-12ab.arrow")
    (folder / "SHA256SUMS").write_text("0f3a  data\n")
    assert read(folder)["text"] == read(tmp_path)["text"] == WEIRS
    assert str(folder / "SHA256SUMS") in read(folder).plan.passed_over


def test_files_are_not_passed_over_for_their_name_alone(read, save, tmp_path):
    save("a/README.md", "One.")
    save("b/README.md", "Two.")
    assert read(tmp_path)["text"] == ["One.", "Two."]
    assert read(save("laws/state.json", '{"text": "Three."}').parent)["text"] == ["Three."]


@pytest.mark.parametrize("name", ["a.txt", "a.parquet", "a.jsonl", "a.json.gz"])
def test_a_git_lfs_pointer_is_refused(read, save, cases, name):
    with pytest.raises(InputError, match=f"{name} is a Git LFS pointer"):
        read(save(name, (cases / "lfs-pointer" / "train-00000.txt").read_bytes()))


@pytest.mark.parametrize(
    ("name", "content", "kind"),
    [
        ("a.avro", "Obj", "a .avro file"),
        ("page", "<!DOCTYPE html>\n<p>Text", "HTML"),
        ("a.txt", "<DOC>\n<DOCNO>1</DOCNO>\n</DOC>", "XML or SGML"),
        ("a.txt", '[{"text": "a"}]', "a JSON array"),
        ("a.txt", "1\n00:00:01,000 --> 00:00:02,000\nHello", "subtitles"),
        ("a.txt", "EU NNP B-NP B-ORG\nrejects VBZ B-VP O\nit PRP B-NP O\n", "a token a line"),
        ("a.txt", "Banks\tNNS\tbank\nlend\tVVP\tlend\nmoney\tNN\tmoney\n", "a table"),
    ],
)
def test_other_structured_files_are_refused_by_name(read, save, name, content, kind):
    with pytest.raises(InputError, match=f"{name} is {kind}"):
        read(save(name, content))
    assert read(save(name, content), format="text")["text"]


@pytest.mark.parametrize("start", ["<s> a bank </s>", "<unk> <unk> a", "[1] A bank", "From the bank", "\t\tA bank"])
def test_prose_that_starts_oddly_is_read(read, save, start):
    assert len(read(save("a.txt", f"{start}.\n" * 5))["text"]) == 5
