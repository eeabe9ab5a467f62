"""Senseval's lexical-sample XML, with its answers inside it or in a key file beside it."""

from xml.etree.ElementTree import Element

from wsd_spark import locations, storage
from wsd_spark.errors import InputError, line_error
from wsd_spark.evaluation.readers.keys import read_key
from wsd_spark.evaluation.sets import Answers, Instance, LabelledSet, occurrence
from wsd_spark.model.results import Occurrence


def read_lexical_sample(uri: str, root: Element) -> LabelledSet:
    name = locations.name(uri).removesuffix(".xml").removesuffix(".mod")
    key = uri.removesuffix(locations.name(uri)) + f"{name}.key"
    answers = _keyed_answers(key, uri, root) if storage.exists(key) else {}
    words: dict[str, list[Instance]] = {}
    for lexelt in root.iter("lexelt"):
        item = lexelt.get("item", "")
        for element in lexelt.iter("instance"):
            instance = element.get("id", "")
            inside = {label: 1.0 for answer in element.iter("answer") if (label := answer.get("senseid"))}
            if not (gold := answers.get(instance, inside)):
                raise InputError(f"{uri}: the instance {instance} has no answer. Give it one in {key}, or remove it.")
            words.setdefault(item, []).append(Instance(instance, _occurrence(uri, item, element), gold))
    if not words:
        raise InputError(f"{uri} has no instances. Each <lexelt> needs at least one <instance>.")
    return LabelledSet(name, words, key_file=key)


def _keyed_answers(key: str, uri: str, root: Element) -> Answers:
    instances = {element.get("id") for element in root.iter("instance")}
    answers = {}
    for line in read_key(key):
        if line.id not in instances:
            raise line_error(key, line.number, f"{uri} has no instance {line.id}. Add it, or remove the line.")
        answers[line.id] = line.weights
    return answers


def _occurrence(uri: str, item: str, instance: Element) -> Occurrence:
    """The first <head> is the target."""
    context = instance.find("context")
    text = "" if context is None else context.text or ""
    at = None
    for child in [] if context is None else context:
        inside = "".join(child.itertext())
        if child.tag == "head" and at is None and inside.strip():
            at = len(text) + len(inside) - len(inside.lstrip())
        text += inside + (child.tail or "")
    if at is None:
        raise InputError(f"{uri}: the instance {instance.get('id')} has no <head> in a <context>. Mark its target.")
    word, _, pos = item.rpartition(".")
    return occurrence(word, text, at, pos) if word and pos in ("n", "v", "a", "r") else occurrence(item, text, at)
