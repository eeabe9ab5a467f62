"""Whether groups of occurrences are different meanings. Two topics of one meaning take the same substitutes."""

from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import Array, length, renumbered, unit
from wsd_spark.induction.kmeans import group_sums
from wsd_spark.induction.linkage import linked
from wsd_spark.methods.ice.capitals import capital_shares, is_name
from wsd_spark.methods.ice.substitutes import Candidates
from wsd_spark.senses.frames import FRAME_SIZE
from wsd_spark.senses.occurrences import Occurrences

# Joining fine clusters by topic.
TOPIC_LENIENCY = 0.05  # see `kernels.linkage.link`
_CLASH = 1.5  # opposed frames, as of a month and a verb, keep two clusters apart however alike their topics are
_NAME_CLASH = 0.5  # and so does a difference in case, within a name

# Joining duplicates.
_DUPLICATE_ABOVE = 0.93
_BY_OVERLAP, _BY_SAME_FRAMES = 0.75, 0.1
_BY_CASE = 1.2  # a name is seldom a duplicate of a common word
_BY_NUMBER = 0.23  # for each factor e in the number of groups: the more there are, the likelier some are mere topics
_DUPLICATE_TOPIC = 6.0  # how much a topic counts in choosing substitutes. Little, as it is also compared directly
_DUPLICATE_LENIENCY = 0.27
_BY_VAGUENESS = 0.5  # a group whose occurrences have little in common is seldom a meaning of its own
_USUAL_FOCUS = 0.5

# Deciding whether a word is ambiguous at all.
_TOPIC = 13.0
_KINSHIP = 0.5  # weight of how far two groups' substitutes are words of a kind, beside how far they are the same words
_LENIENCY = 0.12
_BY_TOPICS, _BY_FRAMES = 0.4, 0.2  # weights of the groups' own cosines
_BY_CASE_OF_NAME = 0.3
_USUAL_LIKENESS = 0.73
_USUAL_SHARE, _USUAL_COUNT = 2e-5, 1240
# What is added to that. Each pair is some values of a measure, and the allowances at them.
_BY_FREQUENCY = (-1.0, 0.0, 1.5, 2.4, 3.2, 4.2), (-0.5, 0.0, 0.35, 0.4, -0.05, -0.5)  # in factors e from the usual
_BY_FREQUENCY_OF_LEMMA = (-1.0, 0.0, 1.5, 2.4), (-0.5, 0.0, 0.35, 0.4)  # even the commonest is no function word
_FOCUS_OF_AUXILIARIES = 0.2
_BY_TOPIC_FIT = (0.5, 0.9), (0.55, -0.26)
_BY_FRAME_FIT = (0.6, 0.95), (0.28, -0.21)
_BY_FOCUS = (0.13, 0.7), (-0.17, 0.19)
_LEAST_ALLOWANCE = -0.3
_WITHOUT_TOPICS = -0.2  # in place of them all, for a word with no topics of its own
_TO_CHANGE = 0.3  # in a rebuild, by how much the evidence must go against what the previous model found

_NO_TOPIC = 0.13  # the mean of a word's topics is shorter than this if they are simply the corpus's
_NO_FIT = 0.1  # or else it has less than this cosine with the word's own vector
_NO_FRAME = 0.1
_MOST_WITHOUT_TOPICS = 3  # more groups than this, of a word with no topics of its own, are the corpus's topics


class Partition(NamedTuple):
    centres: Array
    shares: Array
    topics: Array  # the mean topic of each centre's occurrences, which is short if they have little in common
    capitals: Array  # see `capital_shares`
    groups: Array  # centres with the same value here are one sense

    @classmethod
    def of(cls, centres: Array, labels: Array, weights: Array, topics: Array, cases: Array) -> "Partition":
        """Each centre as a group of its own. The other arrays are of the occurrences."""
        masses = np.bincount(labels, weights)
        means = group_sums(topics, labels, weights) / masses[:, None]
        return cls(centres, masses / masses.sum(), means, capital_shares(cases, labels), np.arange(len(masses)))

    @property
    def is_split(self) -> bool:
        return self.n_groups > 1

    @property
    def n_groups(self) -> int:
        return len(set(self.groups.tolist()))

    def members(self) -> Array:
        """A row for each group, with its centres' weights in it."""
        weights = (np.bincount(self.groups).nonzero()[0][:, None] == self.groups) * self.shares
        return (weights / weights.sum(axis=1, keepdims=True)).astype(np.float32)

    def joined(self, similarities: Array, leniency: float, threshold: float) -> "Partition":
        """`similarities` is for each pair of groups."""
        groups = renumbered(self.groups)
        shares = np.bincount(groups, self.shares) / self.shares.sum()
        return self._replace(groups=linked(similarities, shares, leniency, threshold)[groups])


def topic_cosines(centres: Array, direction: Array) -> Array:
    """Of each pair of centres, once the word's own direction is taken out of their topics.

    That direction is a blend of the word's meanings. Without it, two meanings point away from each other, and two
    topics of one meaning do not.
    """
    topics = centres[:, : len(direction)]
    rest = unit(topics - np.outer(topics @ direction, direction))
    return rest @ rest.T


class Judge(NamedTuple):
    """Of one word's partitions."""

    candidates: Candidates
    direction: Array  # the word's own, among topics
    limit: float  # the word has one sense if all its groups' substitutes are more alike than this
    has_topics: bool  # its own: otherwise they are simply the corpus's, as for "of" or the word that a corpus is about
    is_name: bool
    is_inflected: bool
    most_groups: float
    inertia: float  # in a rebuild, what is added to the limit in favour of the previous model's finding

    def grouped(self, fine: Partition, loyalty: Array, distinct_below: float) -> Partition:
        """Fine clusters joined into what may be senses, given each pair's `loyalty`."""
        if not self.has_topics:
            return self._coarsest(fine, loyalty)
        cosines = topic_cosines(fine.centres, self.direction) + loyalty
        clashes = _CLASH * np.minimum(frame_cosines(fine.centres), 0)
        clashes -= _NAME_CLASH * self.is_name * case_gaps(fine.capitals)
        by_topic = fine.joined(cosines + clashes, TOPIC_LENIENCY, distinct_below)
        return self._without_duplicates(by_topic, cosines)

    def accepts(self, found: Partition) -> bool:
        """Whether these groups show the word to be ambiguous."""
        if found.n_groups > self.most_groups:
            return False
        return found.joined(self._likeness(found), _LENIENCY, self.limit + self.inertia).is_split

    def _coarsest(self, found: Partition, loyalty: Array) -> Partition:
        """Pooled, groups share more substitutes than their clusters did, so joining is repeated."""
        members = found.members()
        joined = found.joined(self._likeness(found) + members @ loyalty @ members.T, _LENIENCY, self.limit)
        return self._coarsest(joined, loyalty) if 1 < joined.n_groups < found.n_groups else joined

    def _without_duplicates(self, found: Partition, cosines: Array) -> Partition:
        if not found.is_split:
            return found
        members = found.members()
        overlaps = _overlaps(members @ self.candidates.chances(found.centres, _DUPLICATE_TOPIC))
        similarities = members @ cosines @ members.T + _BY_OVERLAP * overlaps + _BY_NUMBER * np.log(len(members))
        if not self.is_inflected:  # a verb's meanings go with any topic
            similarities += _BY_VAGUENESS * _vagueness(members @ found.topics)
        similarities += _BY_SAME_FRAMES * (members @ frame_cosines(found.centres) @ members.T)
        similarities -= _BY_CASE * case_gaps(members @ found.capitals)
        return found.joined(similarities, _DUPLICATE_LENIENCY, _DUPLICATE_ABOVE)

    def _likeness(self, found: Partition) -> Array:
        """Of each pair of groups, mostly by their substitutes."""
        members = found.members()
        chances = members @ self.candidates.chances(found.centres, _TOPIC)
        kinds = unit(chances @ self.candidates.fillers)
        topics = members @ topic_cosines(found.centres, self.direction) @ members.T
        contexts = _BY_TOPICS * topics + _BY_FRAMES * frame_cosines(members @ found.centres)
        likeness = _overlaps(chances) + _KINSHIP * kinds @ kinds.T + contexts
        if self.is_name:
            likeness -= _BY_CASE_OF_NAME * case_gaps(members @ found.capitals)
        if not self.has_topics:  # "both" has several uses in grammar, but none has a topic
            likeness += _BY_VAGUENESS * _vagueness(members @ found.topics)
        return likeness


def frame_cosines(centres: Array) -> Array:
    frames = unit(centres[:, -FRAME_SIZE:])
    return frames @ frames.T


def _vagueness(topics: Array) -> Array:
    """Of each pair of mean topics, by how much the shorter falls short of the usual."""
    focus = np.linalg.norm(topics, axis=1)
    return _USUAL_FOCUS - np.minimum.outer(focus, focus)


def case_gaps(capitals: Array) -> Array:
    return np.subtract.outer(capitals, capitals) ** 2


def _overlaps(chances: Array) -> Array:
    """The Bhattacharyya coefficient of each pair of distributions."""
    roots = np.sqrt(chances)
    return roots @ roots.T


class Judges:
    def __init__(self, features: Array, fillers: Array, counts: Array, leaning: float, are_chosen: bool) -> None:
        """A higher `leaning` finds more words ambiguous. `are_chosen` says that a user named the words to split."""
        self._features = features
        self._fillers = fillers
        self._log_frequencies = np.log(counts / max(_USUAL_SHARE * counts.sum(), _USUAL_COUNT))
        self._leaning = leaning
        self._are_chosen = are_chosen

    def of(self, occurrences: Occurrences, points: Array, candidates: Candidates) -> Judge:
        mean = np.ones(len(points), np.float32) @ points / max(len(points), 1)
        topic, frame = mean[:-FRAME_SIZE], mean[-FRAME_SIZE:]
        limit = _USUAL_LIKENESS + self._leaning
        inertia = 0.0
        if occurrences.earlier is not None:
            inertia = _TO_CHANGE if occurrences.earlier.shape[1] > 1 else -_TO_CHANGE
        direction = unit(self._features[occurrences.word])
        kind = is_name(occurrences.cases), occurrences.is_inflected
        if length(topic) >= _NO_TOPIC and unit(topic) @ direction >= _NO_FIT:
            limit += self._allowance(occurrences, topic, frame)
            return Judge(candidates, direction, limit, True, *kind, np.inf, inertia)
        stands_anywhere = length(frame) < _NO_FRAME and _recurs(occurrences)
        most_groups = np.inf if self._are_chosen else 1 if stands_anywhere else _MOST_WITHOUT_TOPICS
        return Judge(candidates, direction, limit + _WITHOUT_TOPICS, False, *kind, most_groups, inertia)

    def _allowance(self, occurrences: Occurrences, topic: Array, frame: Array) -> float:
        """How much less evidence than usual is asked of a word with this mean topic and frame.

        Frequent words have more meanings (Zipf 1945), but the very commonest go with many topics in one meaning, as do
        those whose topics have no focus. And a word whose own vectors fit its contexts badly may well have several.
        """
        word = occurrences.word
        is_noun_or_verb = occurrences.is_inflected and length(topic) > _FOCUS_OF_AUXILIARIES
        allowance = np.interp(
            self._log_frequencies[word], *(_BY_FREQUENCY_OF_LEMMA if is_noun_or_verb else _BY_FREQUENCY)
        )
        allowance += np.interp(length(topic), *_BY_FOCUS)
        allowance += np.interp(unit(topic) @ unit(self._features[word]), *_BY_TOPIC_FIT)
        allowance += np.interp(unit(frame) @ self._fillers[word], *_BY_FRAME_FIT)
        return max(float(allowance), _LEAST_ALLOWANCE)


def _recurs(occurrences: Occurrences) -> bool:
    """Whether most of a word's windows hold it again."""
    is_repeated = (occurrences.windows.tokens == occurrences.word).sum(axis=1) > 1
    return 2 * is_repeated.sum() > len(is_repeated)
