"""Word vectors with planted topics, and a small dictionary of their words. No Spark is needed."""

import numpy as np
import pytest

from tests.planted import AMBIGUOUS, PLAIN, TOPICS, topic_words
from wsd_spark.arrays import offsets_of, pad_rows
from wsd_spark.config.dictionary import LexiconSettings
from wsd_spark.dictionary.fit import fit_model
from wsd_spark.dictionary.readers.any_format import read_lexicon
from wsd_spark.methods.ice.rules import VectorRule
from wsd_spark.model.layout import assemble
from wsd_spark.opening import open_model
from wsd_spark.outputs.destination import Destination
from wsd_spark.senses.mixtures import Mixtures
from wsd_spark.text.tokeniser import Tokeniser
from wsd_spark.text.vocabulary import Vocabulary
from wsd_spark.versions.publishing import publish


def gloss(topic):
    return " ".join(topic_words(topic)[:6])


SENSES = f"""sense,word,pos,gloss,related,forms,count
bank.money,bank,n,{gloss(0)},loan.1,,30
bank.river,bank,n,,reed.1,,10
bank.deposit,bank,v,{gloss(0)},bank.money,,2
loan.1,loan,n,{gloss(0)},bank.money;loan.1,,1
reed.1,reed,n,{gloss(1)},,,1
rock.music,rock,n,{gloss(2)},,,1
band.1,rock band,n,{gloss(2)},rock.music;nowhere.1,,1
zorp.bird,zorp,n,{gloss(6)},,zurp,1
zorp.fish,zorp,n,{gloss(4)},,,1
"""


@pytest.fixture(scope="session")
def induced_path(tmp_path_factory):
    """An ambiguous word has a sense for each of its topics."""
    random = np.random.default_rng(0)
    topics = {word: (topic,) for topic in range(TOPICS) for word in [*topic_words(topic), PLAIN[topic]]}
    topics |= AMBIGUOUS | {"banks": (0,), "band": (2,), "bands": (2,)}
    flat = [topic for own in topics.values() for topic in own]
    vectors = (np.eye(24)[flat] + random.normal(0, 0.05, (len(flat), 24))).astype(np.float32)
    offsets = offsets_of([len(own) for own in topics.values()])
    priors = np.array([1 / len(own) for own in topics.values() for _ in own])
    places = np.array([place for own in topics.values() for place in range(len(own))], np.int32)
    mixtures = Mixtures(offsets, priors, offsets, places, np.zeros(len(flat), np.float32), pad_rows(vectors))
    vocabulary, rule = (
        Vocabulary(list(topics), np.full(len(topics), 50)),
        VectorRule(5, 1.0, pad_rows(vectors[offsets[:-1]])),
    )
    path = tmp_path_factory.mktemp("induced") / "model"
    publish(assemble("ice", Tokeniser(), vocabulary, mixtures, rule, {"vectors": vectors}), Destination(str(path)))
    return path


@pytest.fixture(scope="session")
def table(tmp_path_factory):
    path = tmp_path_factory.mktemp("lexicon") / "senses.csv"
    path.write_text(SENSES)
    return path


@pytest.fixture(scope="session")
def fitted_path(induced_path, table, tmp_path_factory):
    path = tmp_path_factory.mktemp("fitted") / "model"
    publish(
        fit_model(open_model(induced_path), read_lexicon(str(table)), LexiconSettings(), lambda _: None),
        Destination(str(path)),
    )
    return path


@pytest.fixture(scope="session")
def fitted(fitted_path):
    return open_model(fitted_path)
