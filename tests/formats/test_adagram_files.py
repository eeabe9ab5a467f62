import io
import json
import shutil

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import wsd_spark
from tests.samples import TEXTS, publish_words
from wsd_spark import InputError
from wsd_spark.arrays import BOUNDARY, offsets_of, owners, pad_rows, unit
from wsd_spark.formats import adagram_file
from wsd_spark.formats.adagram_models import export_adagram, import_adagram
from wsd_spark.methods.adagram.rule import TreeRule
from wsd_spark.opening import model_of
from wsd_spark.outputs.destination import Destination
from wsd_spark.senses.mixtures import Mixtures
from wsd_spark.senses.neighbours import nearest
from wsd_spark.text.marks import Stream


@pytest.fixture(scope="module")
def original(data):
    """A file that AdaGram.jl saved, and its own answers."""
    folder = data / "adagram_jl"
    return folder / "model.adagram", json.loads((folder / "expected.json").read_text())


@pytest.fixture(scope="module")
def file(original):
    return adagram_file.parse(original[0].read_bytes())


def test_priors_are_those_of_adagram_jl(file, original):
    cases, priors = original[1]["expected_pi"], file.priors()
    found = np.array([priors[file.words.index(case["word"])] for case in cases])
    assert found == pytest.approx(np.array([case["pi"] for case in cases]), abs=1e-6)


def test_posteriors_are_those_of_adagram_jl(file, original):
    (nodes, *paths), priors, n = adagram_file.tree_of(file), file.priors(), file.counts.shape[1]
    vectors = np.zeros((*file.counts.shape, nodes.shape[1]), np.float32)
    vectors[owners(file.offsets), file.slots] = file.vectors
    for case in original[1]["disambiguate"]:
        word, context = file.words.index(case["word"]), [file.words.index(other) for other in case["context"]]
        prior = np.where(priors[word] < case["min_prob"], 1e-300, priors[word]) if case["use_prior"] else np.ones(n)
        offsets, biases = offsets_of([n]), np.log(prior).astype(np.float32)
        mixtures = Mixtures(offsets, prior / prior.sum(), offsets, np.int32(range(n)), biases, pad_rows(vectors[word]))
        rule = TreeRule(len(context) + 1, 1.0, pad_rows(nodes), *paths)
        window = np.int32([[*[BOUNDARY] * rule.window, word, *context, BOUNDARY]])
        assert rule.explain(mixtures, 0, rule.context(Stream.unmarked(window[0]), rule.window)) == pytest.approx(
            case["posterior"], abs=1e-4
        )
        assert rule.infer_windows(mixtures, Stream.unmarked(window), np.int32([0])).chances == pytest.approx(
            case["posterior"], abs=1e-4
        )


def test_neighbours_are_those_of_adagram_jl(file, original):
    words = owners(file.offsets)
    names = [(file.words[word], slot + 1) for word, slot in zip(words, file.slots.tolist(), strict=True)]
    for case in original[1]["nearest_neighbors"]:
        query = names.index((case["word"], case["sense"]))
        rows = np.setdiff1d(np.flatnonzero(file.counts[words, file.slots] >= case["min_count"]), query)
        ids, cosines = nearest(unit(file.vectors[[query]]), unit(file.vectors[rows]), case["k"])
        assert [names[row] for row in rows[ids[0]]] == [(one["word"], one["sense"]) for one in case["neighbors"]]
        assert cosines[0] == pytest.approx([one["cosine"] for one in case["neighbors"]], abs=1e-5)


def test_writing_gives_the_bytes_of_adagram_jl(file, original):
    tree = adagram_file.tree_tables(*adagram_file.tree_of(file))
    tree["nodes"][-1] = file.nodes[-1]  # unused
    adagram_file.write(file._replace(**tree), written := io.BytesIO())
    assert written.getvalue() == original[0].read_bytes()


def test_the_imported_model_keeps_every_saved_sense_and_its_number(command, file, original, tmp_path):
    assert command("import", original[0], "--out", tmp_path / "m", "--window", 100)[0] == 0
    model, checked = wsd_spark.load(tmp_path / "m"), 0
    for word, slot, vector in zip(owners(file.offsets), file.slots, file.vectors, strict=True):
        assert np.array_equal(model.vector(f"{file.words[word]}#{slot + 1}"), vector)
    assert len(model.catalogue) == len(file.slots)
    for case in original[1]["disambiguate"]:
        if case["use_prior"] and case["min_prob"] == 1e-3 and len(case["context"]) <= 100:
            posterior = model.disambiguate(case["word"], " ".join([case["word"], *case["context"]])).posterior
            found = [posterior.get(f"{case['word']}#{n}", 0) for n in (1, 2, 3)]
            assert found == pytest.approx(case["posterior"], abs=1e-4)
            checked += 1
    assert checked > 50


@pytest.fixture
def exported(command, adagram_path, tmp_path):
    assert command("export", adagram_path, "--format", "adagram", "--out", tmp_path / "a.adagram")[0] == 0
    return tmp_path / "a.adagram"


def test_export_then_import_gives_the_same_answers(command, adagram_path, exported, tmp_path):
    code, _, error = command("import", exported, "--out", tmp_path / "m")
    before, after = wsd_spark.load(adagram_path), wsd_spark.load(tmp_path / "m")
    assert code == 0, error
    assert error == ""
    assert after.tag(TEXTS) == before.tag(TEXTS)
    assert [after.senses(word)[0][:2] for word in after] == [before.senses(word)[0][:2] for word in before]
    assert after.catalogue.keys == before.catalogue.keys
    assert after.vectors.matrix == pytest.approx(before.vectors.matrix, abs=1e-5)
    assert dict(after.most_similar("bank#2")) == pytest.approx(dict(before.most_similar("bank#2")), abs=1e-5)


def test_merged_senses_and_their_numbers_survive(tmp_path):
    contents = wsd_spark.load(publish_words(tmp_path / "m", ["a", "b", "c"])).contents
    parts = contents.arrays["vectors"]
    changes = {
        "sense_offsets": np.array([0, 2, 3, 4]),
        "priors": np.array([0.6, 0.4, 1, 1]),
        "numbers": np.int32([7, 2, 3, 1]),
        "component_offsets": np.array([0, 4, 4, 4]),
        "component_senses": np.int32([1, 1, 0, 0]),
        "component_biases": contents.arrays["component_biases"][:4],
        "component_vectors": pad_rows(parts[:4]),
        "vectors": np.float32([[0.75, 0.25] @ parts[2:4], [0.75, 0.25] @ parts[:2], *parts[4:]]),
    }
    before = model_of(contents._replace(arrays={**contents.arrays, **changes}))
    export_adagram(before, Destination(str(tmp_path / "a")))
    after = model_of(import_adagram(str(tmp_path / "a"), print))
    assert after.catalogue.keys == ["a#7", "a#2", "b#3", "c#1"]
    assert after.disambiguate("a", "b a c") == before.disambiguate("a", "b a c")
    assert after.vectors.matrix == pytest.approx(before.vectors.matrix, abs=1e-6)


def test_without_its_companion_the_file_leaves_no_prior_to_empty_slots(adagram_path, exported, tmp_path):
    alone = model_of(import_adagram(str(shutil.copy(exported, tmp_path / "alone")), print))
    model = wsd_spark.load(adagram_path)
    assert alone.catalogue.offsets[-1] >= model.catalogue.offsets[-1]
    assert sum(sense.prior for sense in alone.senses("bank")) == pytest.approx(1)
    file = adagram_file.parse(exported.read_bytes())
    saved = np.bincount(owners(file.offsets), file.priors()[owners(file.offsets), file.slots])
    assert saved.min() > 0.999


def test_a_companion_of_another_file_is_ignored_and_a_broken_one_refused(command, exported, tmp_path):
    other, companion = publish_words(tmp_path / "other", ["a", "b"]), tmp_path / "a.adagram.wsd-spark.json"
    export_adagram(wsd_spark.load(other), Destination(str(tmp_path / "b")))
    shutil.copy(tmp_path / "b.wsd-spark.json", companion)
    code, _, error = command("import", exported, "--out", tmp_path / "m")
    assert code == 0, error
    assert "does not match" in error
    companion.write_text("[")
    code, _, error = command("import", exported, "--out", tmp_path / "m")
    assert code == 2, error
    assert f"{companion} is damaged" in error


def test_import_names_a_bad_file_and_spares_a_users_folder(command, exported, tmp_path):
    (tmp_path / "text").write_text("not a model\n")
    for source, out, message in [
        ("missing", "m", "missing does not exist"),
        ("text", "m", "text is not a whole AdaGram.jl model"),
        ("a.adagram", "", "left alone"),
    ]:
        code, _, error = command("import", tmp_path / source, "--out", tmp_path / out)
        assert code == 2, error
        assert message in error
        assert not ((tmp_path / "m").exists())


@pytest.fixture(scope="module")
def tiny(tmp_path_factory):
    """A small file's bytes, and a place for damaged copies."""
    folder = tmp_path_factory.mktemp("tiny")
    export_adagram(wsd_spark.load(publish_words(folder / "m", ["a", "b", "é"])), Destination(str(folder / "whole")))
    return (folder / "whole").read_bytes(), folder / "damaged"


def test_a_file_cut_anywhere_is_refused(tiny):
    content, path = tiny
    for length in range(len(content)):
        path.write_bytes(content[:length])
        with pytest.raises(InputError, match="damaged is not a whole"):
            import_adagram(str(path), print)


EDITS = st.tuples(
    st.integers(0, 110) | st.integers(0, 900),
    st.sampled_from([None, None, None, 0, 1, 4]),
    st.binary(max_size=4)
    | st.sampled_from([b"\xff" * 4, b"\x7f" * 4, b"\0" * 4, b"\n", b"9" * 9, b"-1", b"nan", b"0"]),
)


@settings(max_examples=400)
@given(st.lists(EDITS, min_size=1, max_size=3))
@pytest.mark.filterwarnings("error")
def test_a_damaged_file_is_refused_or_gives_a_working_model(tiny, edits):
    """The format has no checksum, so some changes give another valid model."""
    content, path = bytearray(tiny[0]), tiny[1]
    for place, n_replaced, new in edits:
        content[place : place + (len(new) if n_replaced is None else n_replaced)] = new
    path.write_bytes(content)
    try:
        model = model_of(import_adagram(str(path), lambda _: None))
    except InputError as error:
        assert str(error).startswith(f"{path} is not") and str(error).count("\n") == 1
    else:
        assert all(0 < one.probability <= 1 for one in model.tag([" ".join(model)])[0])
        assert np.isfinite([cosine for _, cosine in model.most_similar(model.catalogue.keys[0])]).all()
