import pytest

from tests.planted import sentence
from wsd_spark.errors import InputError
from wsd_spark.evaluation.datasets import read_dataset, read_training_sets
from wsd_spark.evaluation.evaluate import evaluate


def lexical_sample(*instances):
    body = "".join(
        f'<lexelt item="{item}"><instance id="i{number}"><context>\n{text}\n</context></instance></lexelt>'
        for number, (item, text) in enumerate(instances)
    )
    return f"<corpus>{body}</corpus>"


UNIFIED = """<corpus><text><sentence><wf>Yes</wf><wf>.</wf></sentence>
<sentence><wf>It</wf><instance id="t0" lemma="take_place" pos="VERB">took place</instance></sentence></text></corpus>"""
SEMCOR = """<contextfile concordance=brown><s snum=1>
<wf cmd=done lemma=person wnsn=1 lexsn=1:03:00:: pn=person>Ann_Lee</wf>
<wf cmd="done" lemma="play" wnsn="3;4" lexsn="1:04:05::;1:04:04::">plays</wf><punc>.</punc></s></contextfile>"""


def only_instance(path):
    [instance] = read_dataset(path).instances
    word, text, at, pos = instance.occurrence
    return word, pos, text[:at], list(instance.gold)


def test_all_words_xml_takes_its_answers_from_the_key(tmp_path):
    (tmp_path / "a.data.xml").write_text(UNIFIED)
    with pytest.raises(InputError, match="has no key"):
        read_dataset(tmp_path)
    (tmp_path / "a.gold.key.txt").write_text("t9 x\n")
    with pytest.raises(InputError, match="no answer for the instance t0"):
        read_dataset(tmp_path)
    (tmp_path / "a.gold.key.txt").write_text("t0 x y\n")
    assert only_instance(tmp_path) == ("take place", "v", "Yes . It ", ["x", "y"])


def test_semcor_gives_every_answer_and_no_names(tmp_path):
    (tmp_path / "brown1" / "tagfiles").mkdir(parents=True)
    (tmp_path / "brown1" / "tagfiles" / "br-a01").write_text(SEMCOR)
    assert only_instance(tmp_path) == ("play", "n", "Ann Lee ", ["play%1:04:05::", "play%1:04:04::"])


def test_a_lexical_sample_needs_answers_and_its_test_split_is_not_trained_on(tmp_path):
    for split in "train", "test":
        (tmp_path / f"a.{split}").write_text(lexical_sample(("bank.n", "a <head>bank</head> or <head>bank</head>")))
    with pytest.raises(InputError, match="i0 has no answer"):
        read_dataset(tmp_path / "a.train")
    for split in "train", "test":
        (tmp_path / f"a.{split}.key").write_bytes(b"bank.n i0 one U\r\n")
    assert only_instance(tmp_path / "a.train") == ("bank", "n", " a ", ["one", "U"])
    assert [dataset.name for dataset in read_training_sets([str(tmp_path)], print)] == ["a.train"]


def test_f1_accepts_any_right_answer_and_counts_unanswered_instances_against_recall(fitted, tmp_path):
    money, river = (("bank.n", sentence("<head>bank</head>", topic)) for topic in (0, 1))
    (tmp_path / "a.xml").write_text(lexical_sample(money, river, river, ("xyz.n", "<head>xyz</head>")))
    (tmp_path / "a.key").write_text("bank.n i0 bank.money bank.river\nbank.n i1 bank.river\nbank.n i2 U\nxyz.n i3 x\n")
    result = evaluate(fitted, read_dataset(tmp_path / "a.xml"))
    assert result.scores == pytest.approx({"precision": 2 / 3, "recall": 2 / 4, "f1": 4 / 7})
    assert result.baselines["most frequent"]["recall"] == 1 / 4
    assert result.baselines["random"]["recall"] == (1 + 0.5) / 4
    assert result.missing == ["xyz"]


def test_labels_of_another_inventory_are_scored_as_clusters(fitted, tmp_path):
    rows = [f"bank,{sentence('bank', topic)},label{topic}\n" for topic in (0, 1) * 5]
    (tmp_path / "a.csv").write_text("word,sentence,sense\n" + "".join(rows))
    result = evaluate(fitted, read_dataset(tmp_path / "a.csv"))
    assert result.headline_metric == "ari"
    assert result.headline == 1
