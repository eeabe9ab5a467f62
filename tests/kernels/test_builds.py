"""The kernels, compiled in other ways."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
KERNEL_TESTS = [
    "tests/methods/adagram",
    "tests/methods/ice",
    "tests/methods/test_rules.py",
    "tests/training/test_merging.py",
    "tests/induction/test_kmeans.py",
    "tests/senses/test_bags.py",
    "tests/model/test_scorer.py",
    "tests/text/test_indexer.py",
    "tests/corpus/test_wikitext.py::test_wikitext_becomes_prose",
    "tests/corpus/test_wikitext.py::test_any_markup_gives_tidy_lines_and_spares_the_paragraph_before",
]


def run_python(arguments, **environment):
    return subprocess.Popen(
        [sys.executable, *arguments], cwd=ROOT, env=os.environ | environment, stdout=-1, stderr=-2, text=True
    )


def test_kernels_are_right_with_bounds_checks_and_on_a_generic_cpu():
    arguments = ["-m", "pytest", "-q", "-p", "no:cacheprovider", *KERNEL_TESTS]
    runs = [run_python(arguments, NUMBA_BOUNDSCHECK="1"), run_python(arguments, NUMBA_CPU_NAME="generic")]
    for run in runs:
        output = run.communicate()[0]
        assert run.returncode == 0, output


@pytest.mark.parametrize(
    ("environment", "ids", "expected"),
    [
        ({"NUMBA_BOUNDSCHECK": "1"}, [2], "IndexError"),
        ({"XDG_CACHE_HOME": "/dev/null/cache", "NUMBA_CACHE_DIR": ""}, [1], "16.0"),
    ],
    ids=["bounds checks cover vector instructions", "the cache folder is not writable"],
)
def test_a_kernel_in_another_environment(environment, ids, expected, tmp_path):
    code = (
        "import numpy as np; from wsd_spark.kernels import changes, simd; m = np.zeros((2, 16), 'f4');"
        f"changes.add_changes(simd.rows(m), np.array({ids}), simd.rows(m + 1)); print(m.sum())"
    )
    assert expected in run_python(["-c", code], TMPDIR=str(tmp_path), **environment).communicate()[0]
