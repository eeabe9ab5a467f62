"""The README's tour, run as written."""

import re
import shlex
from contextlib import chdir
from pathlib import Path

import wsd_spark

README = (Path(__file__).parents[1] / "README.md").read_text()


def test_the_demo_and_the_tour_work(command, workers, tmp_path):
    with chdir(tmp_path):
        code, shown, _ = command("demo")
        assert code == 0
        assert "apollo#2" in shown
        model = wsd_spark.load("demo-model")
        god = model.disambiguate(
            "apollo", "The Greeks worshipped the god Apollo, son of Zeus, at his temple in Delphi."
        )
        flight = model.disambiguate("apollo", "The Apollo spacecraft carried a crew of astronauts into lunar orbit.")
        assert god.sense != flight.sense

        (tour,) = re.findall(r"## A tour\n.*?```sh\n(.*?)```", README, re.DOTALL)
        for line in tour.splitlines():
            words = shlex.split(line, comments=True)
            if words[0] == "echo":
                Path(words[-1]).write_text(words[1])
            else:
                assert (words[0], command(*words[1:])[0]) == ("wsd-spark", 0), line
        (python,) = re.findall(r"```python\n(.*?)```", README, re.DOTALL)
        exec(python, {})
