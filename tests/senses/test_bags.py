import numpy as np

from wsd_spark.senses.bags import BagMaker


def test_telling_words_are_those_of_many_documents_and_rare_elsewhere():
    windows = np.array([[0, 7, 40], [0, 7, 40], [0, 7, 40], [0, 7, 41], [0, 7, 41]], np.int32)
    counts = np.array([10**6, *[100] * 49])
    found = BagMaker(counts).telling_words(windows, np.array([0, 1, 2, 3, 3]), np.zeros(5, int), 1, 3)
    assert found.tolist() == [[40, -1, -1]]
