"""Whether groups of occurrences are different meanings. Two topics of one meaning take the same substitutes."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from wsd_spark.arrays import Array, length, unit
from wsd_spark.methods.ice.capitals import is_name
from wsd_spark.methods.ice.groups import Groups, Partitions, split_ones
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


class Judge(NamedTuple):
    """Of some words' partitions. Each array has an entry for each word's place."""

    candidates: Candidates
    directions: Array  # the word's own, among topics
    limits: Array  # the word has one sense if all its groups' substitutes are more alike than this
    have_topics: Array  # its own: otherwise they are the corpus's, as for "of" or the word that a corpus is about
    are_names: Array
    are_inflected: Array
    most_groups: Array
    inertia: Array  # in a rebuild, what is added to the limit in favour of the previous model's finding

    def deferring(self) -> "Judge":
        """One that asks no evidence from substitutes of a word that the previous model found ambiguous."""
        return self._replace(inertia=np.where(self.inertia > 0, np.inf, self.inertia))

    def grouped(self, fine: Partitions, distinct_below: float) -> Partitions:
        """Fine clusters joined into what may be senses."""
        topical = {place: found for place, found in fine.items() if self.have_topics[place]}
        others = {place: found for place, found in fine.items() if place not in topical}
        by_topic = self._by_topic(topical, distinct_below)
        return by_topic | self._without_duplicates(split_ones(by_topic)) | self._coarsest(others)

    def accepted(self, found: Partitions) -> Partitions:
        """Those whose groups show their words to be ambiguous."""
        few = {place: own for place, own in found.items() if own.n_groups <= self.most_groups[place]}
        if not few:
            return {}
        groups = Groups(few)
        joined = groups.joined(self._likeness(groups), _LENIENCY, self.limits + self.inertia)
        return {place: found[place] for place in split_ones(joined)}

    def _by_topic(self, fine: Partitions, distinct_below: float) -> Partitions:
        if not fine:
            return {}
        groups = Groups(fine)
        similarities = groups.topic_cosines(self.directions) + groups.loyalty()
        similarities += _CLASH * np.minimum(groups.frame_cosines(), 0)
        similarities -= _NAME_CLASH * self.are_names[groups.places, None] * groups.case_gaps()
        return groups.joined(similarities, TOPIC_LENIENCY, np.full_like(self.limits, distinct_below))

    def _without_duplicates(self, found: Partitions) -> Partitions:
        if not found:
            return {}
        groups = Groups(found)
        similarities = groups.topic_cosines(self.directions) + groups.loyalty()
        similarities += _BY_OVERLAP * _overlaps(groups, self._chances(groups, _DUPLICATE_TOPIC))
        similarities += _BY_NUMBER * np.log(groups.n_beside)[:, None]
        keep_to_topics = ~self.are_inflected[groups.places, None]  # a verb's meanings go with any topic
        similarities += _BY_VAGUENESS * keep_to_topics * groups.vagueness()
        similarities += _BY_SAME_FRAMES * groups.frame_cosines()
        similarities -= _BY_CASE * groups.case_gaps()
        return groups.joined(similarities, _DUPLICATE_LENIENCY, np.full_like(self.limits, _DUPLICATE_ABOVE))

    def _coarsest(self, found: Partitions) -> Partitions:
        """Pooled, groups share more substitutes than their clusters did, so joining is repeated."""
        if not found:
            return {}
        groups = Groups(found)
        joined = groups.joined(self._likeness(groups) + groups.loyalty(), _LENIENCY, self.limits)
        changed = {place: own for place, own in split_ones(joined).items() if own.n_groups < found[place].n_groups}
        return joined | self._coarsest(changed)

    def _likeness(self, groups: Groups) -> Array:
        """Mostly by their substitutes."""
        chances = self._chances(groups, _TOPIC)
        likeness = _overlaps(groups, chances)
        likeness += _KINSHIP * groups.pairs.dots(self.candidates.kinds(chances, groups.places))
        likeness += _BY_TOPICS * groups.topic_cosines(self.directions) + _BY_FRAMES * groups.pooled_frame_cosines()
        likeness -= _BY_CASE_OF_NAME * self.are_names[groups.places, None] * groups.case_gaps()
        lack_topics = ~self.have_topics[groups.places, None]  # "both" has several uses in grammar, but none has a topic
        return likeness + _BY_VAGUENESS * lack_topics * groups.vagueness()

    def _chances(self, groups: Groups, topic_weight: float) -> Array:
        return groups.mean(self.candidates.chances(groups.clusters.centres, groups.cluster_places, topic_weight))


def _overlaps(groups: Groups, chances: Array) -> Array:
    """The Bhattacharyya coefficient of each pair of distributions."""
    return groups.pairs.dots(np.sqrt(chances))


class Judges:
    def __init__(self, features: Array, fillers: Array, counts: Array, leaning: float, are_chosen: bool) -> None:
        """A higher `leaning` finds more words ambiguous. `are_chosen` says that a user named the words to split."""
        self._features = features
        self._fillers = fillers
        self._log_frequencies = np.log(counts / max(_USUAL_SHARE * counts.sum(), _USUAL_COUNT))
        self._leaning = leaning
        self._are_chosen = are_chosen

    def of(self, words: Sequence[Occurrences], points: Sequence[Array], candidates: Candidates) -> Judge:
        ids = np.array([occurrences.word for occurrences in words])
        means = np.array([np.ones(len(own), np.float32) @ own / max(len(own), 1) for own in points])
        topics, frames = means[:, :-FRAME_SIZE], means[:, -FRAME_SIZE:]
        directions = unit(self._features[ids])
        focus = np.linalg.norm(topics, axis=1)
        topic_fit = np.einsum("nd,nd->n", unit(topics), directions)
        frame_fit = np.einsum("nd,nd->n", unit(frames), self._fillers[ids])
        are_inflected = np.array([occurrences.is_inflected for occurrences in words])
        have_topics = (focus >= _NO_TOPIC) & (topic_fit >= _NO_FIT)
        allowances = _allowances(self._log_frequencies[ids], are_inflected, focus, topic_fit, frame_fit)
        most_groups = np.full(len(words), np.inf)
        for place in () if self._are_chosen else np.flatnonzero(~have_topics).tolist():
            stands_anywhere = length(frames[place]) < _NO_FRAME and _recurs(words[place])
            most_groups[place] = 1 if stands_anywhere else _MOST_WITHOUT_TOPICS
        return Judge(
            candidates,
            directions,
            limits=_USUAL_LIKENESS + self._leaning + np.where(have_topics, allowances, _WITHOUT_TOPICS),
            have_topics=have_topics,
            are_names=np.array([is_name(occurrences.cases) for occurrences in words]),
            are_inflected=are_inflected,
            most_groups=most_groups,
            inertia=np.array(list(map(_inertia, words))),
        )


def _allowances(frequency: Array, are_inflected: Array, focus: Array, topic_fit: Array, frame_fit: Array) -> Array:
    """How much less evidence than usual is asked of each word.

    Frequent words have more meanings (Zipf 1945), but the very commonest go with many topics in one meaning, as do
    those whose topics have no focus. And a word whose own vectors fit its contexts badly may well have several.
    """
    are_nouns_or_verbs = are_inflected & (focus > _FOCUS_OF_AUXILIARIES)
    by_frequency = np.interp(frequency, *_BY_FREQUENCY_OF_LEMMA), np.interp(frequency, *_BY_FREQUENCY)
    allowances = np.where(are_nouns_or_verbs, *by_frequency)
    allowances += np.interp(focus, *_BY_FOCUS)
    allowances += np.interp(topic_fit, *_BY_TOPIC_FIT)
    allowances += np.interp(frame_fit, *_BY_FRAME_FIT)
    return np.maximum(allowances, _LEAST_ALLOWANCE)


def _inertia(occurrences: Occurrences) -> float:
    if occurrences.earlier is None:
        return 0.0
    return _TO_CHANGE if occurrences.earlier.shape[1] > 1 else -_TO_CHANGE


def _recurs(occurrences: Occurrences) -> bool:
    """Whether most of a word's windows hold it again."""
    is_repeated = (occurrences.windows.tokens == occurrences.word).sum(axis=1) > 1
    return 2 * is_repeated.sum() > len(is_repeated)
