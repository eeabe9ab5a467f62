import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from wsd_spark.config.settings import TrainingSettings
from wsd_spark.training.schedule import Schedule


@given(st.integers(1, 5 * 10**9), st.integers(1, 4), st.integers(1, 30), st.integers(1, 9))
def test_every_position_belongs_to_one_replica_in_one_round(length, epochs, rounds, replicas):
    schedule = Schedule(length, TrainingSettings(epochs=epochs, rounds=rounds, replicas=replicas))
    shares = [schedule.share(number, replica) for number in range(rounds) for replica in range(replicas)]
    assert [0, *(share.stop for share in shares)] == [*(share.start for share in shares), length * epochs]


def test_the_rate_falls_once_over_all_epochs():
    schedule = Schedule(1000, TrainingSettings(epochs=3, rounds=6))
    rates = [schedule.rate(number, progress) for number in range(6) for progress in (0, 0.5)]
    assert rates[0] == 0.025
    assert rates == sorted(rates, reverse=True)
    assert schedule.rate(5, 1) < 1e-5


def test_the_same_tokens_are_held_out_in_every_epoch_and_rare_words_never():
    stream, counts = np.arange(10_000, dtype=np.int32), np.tile([100, 100, 100, 5], 2500)
    schedule = Schedule(len(stream), TrainingSettings(epochs=2))
    held_out = schedule.withhold(stream.copy(), 0, counts)
    across = np.concatenate([stream[5000:], stream[:5000]])
    schedule.withhold(across, 5000, counts)
    assert set(held_out.tolist()) - {-1} == set(stream.tolist()) - set(across.tolist()) != set()
    assert (counts[held_out[held_out >= 0]] == 100).all()
