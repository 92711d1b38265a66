"""A small English to German suite with simulated translations, in which the candidate mangles long numbers."""

import re
from random import Random

import yaml

_AMOUNTS = ["45", "380", "1,250", "7,900", "12,400", "36,075", "58,200", "140,000", "615,500", "2,300,000"]
_NAMES = ["Amina", "Carlos", "Kenji", "Olga", "Priya", "Thomas"]

_GERMAN = {
    "The invoice comes to {amount} euros.": "Die Rechnung beläuft sich auf {0} Euro.",
    "We sold {amount} tickets this season.": "Wir haben in dieser Saison {0} Karten verkauft.",
    "The contract ends on {day} March {year}.": "Der Vertrag endet am {0}. März {1}.",
    "Please send the signed form to {name} today.": "Bitte senden Sie das unterschriebene Formular heute an {0}.",
    "Press <{tag}>Save</{tag}> to keep your changes.": "Drücken Sie <{0}>Speichern</{1}>, um nichts zu verlieren.",
}
_INVOICE, _TICKETS, _CONTRACT, _FORM, _PRESS = _GERMAN

_TESTS = [
    ("amounts survive", "numbers", "MFT", [_INVOICE, _TICKETS], {"amount": _AMOUNTS}, None, {"numbers": True}),
    ("another amount shows", "numbers", "DIR", _INVOICE, {"amount": _AMOUNTS}, "amount", {"different": True}),
    (
        "days and years survive",
        "dates",
        "MFT",
        _CONTRACT,
        {"day": [13, 21, 30], "year": [1998, 2019, 2027]},
        None,
        {"numbers": True},
    ),
    ("names are copied", "names", "MFT", _FORM, {"name": _NAMES}, None, {"contains": "{name}"}),
    ("another name changes nothing else", "names", "INV", _FORM, {"name": _NAMES}, "name", {}),
    ("tags are kept", "markup", "MFT", _PRESS, {"tag": ["b", "i", "u", "em", "kbd"]}, None, {"placeholders": True}),
]


def suite() -> bytes:
    keys = "name", "capability", "type", "template", "fill", "vary", "expect"
    tests = [{key: value for key, value in zip(keys, test, strict=True) if value} for test in _TESTS]
    return yaml.safe_dump({"source_lang": "en", "target_lang": "de", "tests": tests}, sort_keys=False).encode()


def translate(system: str, sentence: str) -> str:
    random = Random(f"{system} {sentence}")
    for english, german in _GERMAN.items():
        if match := re.fullmatch(re.sub(r"\{\w+\}", "(.+?)", english), sentence):
            values = [value.replace(",", ".") for value in match.groups()]
            if system == "Atlas-2" and "." in values[0] and random.random() < 0.9:
                values[0] = values[0][:-1]
            text = german.format(*values)
            return re.sub("</.*?>", "", text) if system == "Atlas-1" and random.random() < 0.5 else text
    raise ValueError(f"No template of the demo gives {sentence!r}.")
