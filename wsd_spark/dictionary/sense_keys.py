"""Princeton's sense keys, such as `bank%1:14:00::`, as Open English WordNet spells them in its ids."""

import re

_ID = re.compile(r"[a-z]+-(.+?)__([1-5])\.(\d\d)\.(\d\d)\.(.*)\.(\d\d|)")
_ESCAPES = {"ap": "'", "ex": "!", "cm": ",", "cn": ":", "cl": ":", "pl": "+", "sl": "/", "lb": "(", "rb": ")"}
_ESCAPES |= {"sp": "_", "apos": "'", "excl": "!", "comma": ",", "colon": ":", "plus": "+", "sol": "/"}
_ESCAPE = re.compile(f"-({'|'.join(_ESCAPES)})-")


def sense_key_in(sense_id: str) -> str | None:
    """That of an id such as `oewn-bank__1.14.00..`."""
    if not (found := _ID.fullmatch(sense_id)):
        return None
    lemma, *fields = (_ESCAPE.sub(lambda escape: _ESCAPES[escape[1]], part) for part in found.groups())
    return f"{lemma.lower()}%{':'.join(fields)}"
