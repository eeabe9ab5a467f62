"""`wsd-spark text`: the documents as a build reads them."""

from wsd_spark.cli.options import ConfigFile, Inputs, Overrides
from wsd_spark.cli.output import say_json_lines
from wsd_spark.terminal import note


def text(inputs: Inputs, config: ConfigFile = None, overrides: Overrides = None) -> None:
    """Print the cleaned documents as JSON lines: id, title, text."""
    from wsd_spark.config.loading import load_input_settings
    from wsd_spark.corpus.inputs import plan_input, read_part
    from wsd_spark.corpus.tally import Tally

    settings = load_input_settings(config, overrides)
    plan = plan_input(inputs, settings)
    tally = Tally()
    for uri in plan.passed_over:
        note(f"Passed over: {uri}")
    for part in plan.parts:
        for batch in read_part(part, settings, tally):
            say_json_lines(batch.select(["id", "title", "text"]).to_pylist())
    for line in f"Files read: {len(plan.files):,}", *tally.lines():
        note(line)
    tally.check(settings)
