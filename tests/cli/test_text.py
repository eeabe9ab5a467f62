import json
import os
import re
import subprocess
import sys

from wsd_spark.terminal import CONTROLS


def run_text(*arguments, **environment):
    command = [sys.executable, "-c", "from wsd_spark.cli.app import main; main()", "text", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8", env=os.environ | environment, check=False)


def test_documents_are_utf8_json_lines_and_the_tally_is_apart(tmp_path):
    (tmp_path / "a.txt").write_text("Zürich\n\nBern\n", "latin-1")
    (tmp_path / "_SUCCESS").touch()
    result = run_text(tmp_path, "--set", "input.encoding=latin-1", PYTHONIOENCODING="ascii")
    assert result.returncode == 0
    assert list(map(json.loads, result.stdout.splitlines())) == [
        {"id": "a.txt:1", "title": "", "text": "Zürich"},
        {"id": "a.txt:3", "title": "", "text": "Bern"},
    ]
    assert all(line in result.stderr for line in ("_SUCCESS", "Documents read: 2", "Skipped, blank line: 1"))


def test_too_many_bad_records_fail_with_no_trace(tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": "a"}\nbroken\n')
    result = run_text(tmp_path)
    assert result.returncode == 2
    assert "a.jsonl, line 2" in result.stderr
    assert "Traceback" not in result.stderr


def test_no_control_character_reaches_the_terminal(command, tmp_path):
    text = "a" + "".join(map(chr, range(1, 0x2100)))
    (tmp_path / "a.jsonl").write_text(json.dumps({"text": text}))
    _, out, _ = command("text", tmp_path / "a.jsonl", "--set", "input.lines=documents")
    assert not re.search(f"[{CONTROLS}]", out.removesuffix("\n"))
    assert json.loads(out)["text"] == text
