"""The manual's way from a list of brands to named tags, run as written."""

import re
import shlex
from pathlib import Path

import numpy as np

PAGE = (Path(__file__).parents[1] / "docs" / "tracking.md").read_text()
TOPICS = {
    "car": ("Jaguar|Land Rover", "engine sedan dealer factory model price sales wheel luxury diesel"),
    "animal": ("jaguar|jaguars", "forest prey river habitat hunt fur jungle species cub predator"),
    "phone": ("AT&T", "network phone customer cable wireless plan signal tower bill contract"),
    "team": ("Jaguars", "game touchdown coach quarterback season won late need kick stadium"),
}


def write_news(folder, seed, **n_articles):
    rng = np.random.default_rng(seed)
    Path(folder).mkdir()
    with Path(folder, "articles.txt").open("w") as file:
        for topic, n in n_articles.items():
            brands, words = TOPICS[topic]
            for _ in range(n):
                article = rng.choice([*words.split(), *(f"{topic}{number}" for number in range(30))], 80).tolist()
                if topic != "team" or folder != "news":
                    article[20:20] = rng.choice(brands.split("|"), 1)
                print(*article, file=file)


def test_names_reach_the_tags_and_survive_a_rebuild(sh):
    write_news("news", 0, car=900, animal=300, phone=300, team=300)
    write_news("more-news", 1, car=20, animal=10, team=15)
    blocks = re.findall(r"```(\w+)\n(.*?)```", PAGE, re.DOTALL)
    files = [content for kind, content in blocks if kind in ("text", "toml")]
    for name, content in zip(["brands.txt", "brands.toml", "edits.toml"], files, strict=True):
        Path(name).write_text(content)
    lines = [line for kind, content in blocks if kind == "sh" for line in content.splitlines()]
    said = [sh(shlex.join(shlex.split(line)[1:])) for line in lines]
    assert "jaguar#3 (team)" in said[-1]
    exec(blocks[-1][1], results := {})
    cars = Path("more-news/articles.txt").read_text().count("Jaguar ")
    assert results["counts"]["jaguar"].to_dict() == {"car": cars, "animal": 10, "team": 15}
