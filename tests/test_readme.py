"""The README's tour, run as written, and the names that the manual shows."""

import pkgutil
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
                assert words[0] == "wsd-spark", line
                assert command(*words[1:])[0] == 0, line
        (python,) = re.findall(r"```python\n(.*?)```", README, re.DOTALL)
        exec(python, {})


def test_every_module_and_file_that_the_manual_names_exists():
    root = Path(__file__).parents[1]
    manual = README + "".join(page.read_text() for page in (root / "docs").glob("*.md"))
    names = re.findall(r"`(wsd_spark(?:\.\w+)+)", manual)
    names += [f"wsd_spark.{name}" for name in re.findall(r"`(induction\.[\w.]+)`", manual)]
    names += map(".".join, re.findall(r"from (wsd_spark[\w.]*) import (\w+)", manual))
    files = re.findall(r"`((?:wsd_spark|tests)/[\w/.]+)`", manual)
    assert all(map(pkgutil.resolve_name, names))
    assert [file for file in files if not (root / file).exists()] == []
    assert "wsd_spark.pipeline.transformer.SenseTagger" in names
    assert files
