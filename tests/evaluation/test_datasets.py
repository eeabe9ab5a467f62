import gzip

import pytest

from wsd_spark.errors import InputError
from wsd_spark.evaluation.datasets import read_dataset, read_datasets
from wsd_spark.evaluation.sets import Pair, WordList

HEADER = "word,sentence,sense\n"
XML_2010 = "<lie.v.test><lie.v.1>No lie.\n<TargetSentence>It lay\nthere.</TargetSentence>Still.</lie.v.1></lie.v.test>"
XML_2013 = (
    '<instances><instance id="new.j.1" lemma="new" partOfSpeech="j" token="newer" tokenStart="9">'
    "New, and newer.</instance></instances>"
)


@pytest.fixture
def folder(tmp_path):
    def write(files):
        for name, content in files.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path

    return write


@pytest.fixture
def read(folder):
    return lambda content: read_dataset(folder({"mine.txt": content}) / "mine.txt")


def from_target(dataset):
    return [instance.occurrence.text[instance.occurrence.at :] for instance in dataset.instances]


@pytest.mark.parametrize(
    "content",
    [
        HEADER + 'bank,"Two banks, one river",1\n',
        "\ufeffSense;Word ; Sentence\r\n1;bank;Two banks, one river\r\n;;\r\n",
        'My labels\n\nlemma,context,label,\nbank,"Two banks,\none river",1,\n',
        'Target word,Context,Gold-sense-ID\nbank, "Two banks, one river", 1\n',
        'word\tsentence\tsense\nbank\t"Two" banks, one river\t1',
        '{"Word": "bank", "sentence": "Two banks,\\none river", "sense": 1, "extra": []}\n\n',
    ],
)
def test_a_labelled_file_reads_the_same_however_it_is_saved(read, content):
    dataset = read(content)
    assert from_target(dataset) == ["banks, one river"]
    assert [(instance.id, instance.gold) for instance in dataset.words["bank"]] == [("bank.1", {"1": 1.0})]


@pytest.mark.parametrize(
    ("word", "sentence", "rest"),
    [
        ("bank", "Embankment banks BANK it", "BANK it"),
        ("deny", "Denial was denied", "denied"),
        ("commit", "A committee committed", "committed"),
        ("swim", "She swam", "swam"),
        ("credit card", "Two credit  cards", "credit  cards"),
        ("café", "Un cafe\u0301", "café"),
    ],
)
def test_inflected_targets_are_found_without_guessing(read, word, sentence, rest):
    dataset = read(f"{HEADER}{word},{sentence},1\n")
    assert from_target(dataset) == [rest]
    assert dataset.notes == ()


def test_a_guessed_form_is_reported(read):
    dataset = read(HEADER + "bank,De stora bankerna,1\n")
    assert from_target(dataset) == ["bankerna"]
    assert "line 2: took 'bankerna'" in dataset.notes[0]


def test_a_form_or_an_offset_names_the_target(read):
    dataset = read("word,sentence,sense,form,at\naller,Il va,1,va,\nAller,aller et aller,2,,9\n")
    assert from_target(dataset) == ["va", "aller"]
    assert list(dataset.words) == ["aller"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("word,sentence\nbank,a bank\n", "has no column 'sense'; it has 'word', 'sentence'"),
        ("bank,a bank,1\n", "has no column 'word' or 'sentence' or 'sense'"),
        (HEADER + 'bank,"a\nbank",1\ncar,a carpet,1\n', "line 4: 'car' is not in the sentence"),
        (HEADER + "bank,a bank, too,1\n", "line 2: more fields than the header. Put quotes"),
        (HEADER + 'bank,"a bank,1\nbank,a bank,2\n', "line 2: .* Close every quoted field"),
        (HEADER + "bank,a bank\n", "line 2: fewer fields"),
        (HEADER + "bank,a bank, \n", "line 2: the sense is empty"),
        ("word,sentence,sense,at\nbank,a bank,1,3\n", "line 2: no word starts at '3'"),
        (HEADER.encode() + b"caf\xe9,x,1\n", "line 2: the text is not UTF-8"),
        ('\n{"word": "bank", "sense": 1}\n', "line 2: no key 'sentence'"),
        ('{"word": "bank",\n', "line 1: not a JSON object"),
        ("a\tb\t1\nc\td\tnan\n", "line 2: field 3 is not a number"),
        ("one\ntwo words\n", "line 2: there are several words"),
        (HEADER, "has no rows"),
        ("\n", "is empty"),
    ],
)
def test_a_bad_file_is_named_with_the_line_and_the_cause(read, content, message):
    with pytest.raises(InputError, match=rf"mine\.txt,? {message}"):
        read(content)


@pytest.mark.parametrize(
    "content",
    [
        "# Comment\nold\tnew\t1.5\ncat\tdog\t7\n",
        "Word 1;Word 2;Human (mean)\nold;new;1,5\ncat;dog;7\n",
        "word1\tword2\tPOS\tSimLex999\tconc\nold\tnew\tA\t1.5\t2\ncat\tdog\tN\t7\t4\n",
    ],
)
def test_pairs(read, content):
    assert read(content).pairs == [Pair("old", "new", 1.5), Pair("cat", "dog", 7)]


def test_pairs_may_be_words_that_also_name_columns(read):
    assert len(read("old\tnew\t1\ntext\ttext\t10\nword\tsentence\t5\n").pairs) == 3


def test_one_stray_quote_shows_that_a_whole_tsv_file_is_unquoted(read):
    dataset = read('word\tsentence\tsense\tat\nbank\t"the bank"\t1\t5\nbank\t"Go" to the bank\t2\t12\n')
    assert from_target(dataset) == ['bank"', "bank"]


def test_a_folder_gives_each_set_in_it(folder):
    root = folder(
        {
            "README.txt": "Not a data set",
            "a/gold.key": "lie.v lie.v.1 rest\n",
            "a/verbs/lie.v.xml": XML_2010,
            "b/gold.key": "new.j new.j.1 fresh/4 novel/2\n",
            "b/contexts/new.j.xml": XML_2013,
            "c/bank/train.data.txt": "2\tbank  to bank .",
            "c/bank/train.gold.txt": "0",
            "d.txt": "oxygen\nmedal\n",
        }
    )
    sentences, tokens, coarse, words = read_datasets(root)
    assert from_target(sentences) == ["lay there. Still."]
    assert sentences.instances[0].occurrence.text.startswith("No lie. ")
    assert from_target(tokens) == ["newer."]
    assert tokens.instances[0].gold == {"fresh": 4, "novel": 2}
    assert not (sentences.graded)
    assert tokens.graded
    assert coarse.name == "c-train"
    assert from_target(coarse) == ["bank ."]
    assert words == WordList("d", ["oxygen", "medal"])
    with pytest.raises(InputError, match="several sets"):
        read_dataset(root)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"gold.key": "lie.v lie.v.1 a\nlie.v lie.v.2 a", "x.xml": XML_2010}, "gold.key, line 2: no XML file has"),
        ({"gold.key": "lie.v lie.v.1 a", "x.xml": XML_2010[:-3]}, "x.xml, line 3: bad XML"),
        ({"gold.key": "new.j new.j.1 a", "x.xml": XML_2013.replace("9", "8")}, "x.xml: instance new.j.1"),
        ({"bank/test.data.txt": "2\ta bank", "bank/test.gold.txt": "0"}, "data.txt, line 1: no such token"),
        ({"bank/test.data.txt": "1\ta bank", "bank/test.gold.txt": "0\n1"}, "1 sentences and .* 2 labels"),
        ({"notes.md": "nothing"}, "holds no data set"),
    ],
)
def test_a_damaged_folder_is_explained(folder, files, message):
    with pytest.raises(InputError, match=message):
        read_dataset(folder(files))


@pytest.mark.parametrize("name", ["mine.csv.gz", "mine.CSV.gzip"])
def test_a_compressed_set_is_found_in_its_folder(folder, name):
    content = gzip.compress(f"{HEADER}bank,The bank lends.,money\n".encode())
    found = read_datasets(folder({name: content, "README.txt.gz": content, "notes.md.gz": content}))
    assert [dataset.name for dataset in found] == ["mine"]
