import json

import numpy as np
import pytest

import wsd_spark
from tests.planted import sentence, topic_words
from wsd_spark.cli.app import main
from wsd_spark.errors import InputError

SMALL = [f"--set=tagger.{one}" for one in ("units=16", "hidden=32", "epochs=12", "batch_size=16", "learning_rate=0.01")]


def write_labels(path, seed):
    """Topic tells the senses of crane apart, and only word order those of bass."""
    random, rows = np.random.default_rng(seed), ["word,sentence,sense"]
    for number in range(80):
        rows.append(f"crane,{sentence('crane', 6 + number % 2, random)},{'ab'[number % 2]}")
        pair = [random.choice(topic_words(topic)) for topic in ((0, 1), (1, 0))[number % 2]]
        rows.append(f"bass,{pair[0]} bass {pair[1]},{['a', 'low'][number % 2]}")
    path.write_text("\n".join(rows))
    return path


@pytest.fixture(scope="module")
def labels(tmp_path_factory):
    return write_labels(tmp_path_factory.mktemp("labels") / "train.csv", 0)


@pytest.fixture(scope="module")
def tagger_path(labels, induced_path, fitted_path):
    out = labels.parent / "tagger"
    with pytest.raises(SystemExit, match="0"):
        main(
            [
                "train-tagger",
                str(labels),
                f"--vectors={induced_path}",
                f"--fallback={fitted_path}",
                f"--out={out}",
                *SMALL,
            ]
        )
    return out


def test_it_learns_topic_and_word_order(command, tagger_path, tmp_path):
    result = json.loads(command("evaluate", tagger_path, write_labels(tmp_path / "new.csv", 1), "--json")[1])
    assert result["scores"]["f1"] > 0.95
    assert result["baselines"]["most frequent"]["f1"] == 0.5


def test_keys_are_the_labels_unless_words_share_them(tagger_path):
    model = wsd_spark.load(tagger_path)
    assert [sense.key for word in ("crane", "bass") for sense in model.senses(word)] == [
        "crane#a",
        "b",
        "bass#a",
        "low",
    ]
    with pytest.raises(InputError, match="no sense vectors"):
        model.vector("low")


def test_tags_do_not_depend_on_the_batch_and_other_words_fall_back(tagger_path, fitted):
    model, texts = wsd_spark.load(tagger_path), [sentence("crane", 7) + " crane, tbaa. Bass", "", sentence("banks", 1)]
    together = model.tag(texts)
    assert [len(tags) for tags in together] == [3, 0, 1]
    for text, tags in zip(texts, together, strict=True):
        for tag in tags:
            assert model.disambiguate(tag.word, text, tag.start).posterior[tag.sense] == pytest.approx(
                tag.probability, 1e-4
            )
    assert together[2] == fitted.tag(texts)[2]


def test_a_gru_trains_from_a_glove_file_and_the_seed_fixes_it(command, labels, tmp_path):
    lines = [f"{word} {topic} {topic % 2} {topic % 3}" for topic in range(8) for word in topic_words(topic)]
    (tmp_path / "glove.txt").write_text("\n".join(lines))
    options = (
        "--set=tagger.cell=gru",
        "--set=tagger.epochs=2",
        "--set=tagger.vector_rate=0.01",
        "--set=tagger.held_out=0.2",
    )
    models = []
    for name, seed in ("a", 1), ("b", 1), ("c", 2):
        arguments = "--vectors", tmp_path / "glove.txt", "--out", tmp_path / name, f"--set=seed={seed}"
        assert "Epoch 2" in command("train-tagger", labels, *arguments, *SMALL, *options)[2]
        models.append(wsd_spark.load(tmp_path / name))
    first, same, other = (model.manifest.arrays for model in models)
    assert first == same != other
    assert [tag.word for tag in models[0].tag(["bank crane"])[0]] == ["crane"]


def test_labels_with_nothing_to_learn_are_refused(command, induced_path, tmp_path):
    (tmp_path / "a.csv").write_text("word,sentence,sense\nbank,a bank,x\n")
    code, _, err = command("train-tagger", tmp_path / "a.csv", "--vectors", induced_path, "--out", tmp_path / "m")
    assert code == 2, err
    assert "two different labels" in err


def test_without_torch_the_command_says_how_to_get_it(command, labels, induced_path, tmp_path, monkeypatch):
    monkeypatch.setattr("wsd_spark.supervised.requirement.find_spec", lambda _: None)
    code, _, err = command("train-tagger", labels, "--vectors", induced_path, "--out", tmp_path / "m")
    assert code == 1, err
    assert 'pip install ".[tagger]"' in err
