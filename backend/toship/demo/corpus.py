"""The demo's made-up parallel text."""

import re
from dataclasses import dataclass
from importlib.resources import files

LANGUAGES = ("en", "de", "es", "zh")

# Each place in a sentence, with its good wordings.
Wordings = list[list[str]]


@dataclass(frozen=True)
class DemoSegment:
    domain: str
    document: str
    wordings: dict[str, Wordings]

    def plain(self, language: str) -> str:
        return join([options[0] for options in self.wordings[language]], language)


def join(words: list[str], language: str) -> str:
    return "".join(words) if language == "zh" else re.sub(r" ([,.])", r"\1", " ".join(words))


def read_corpus() -> list[DemoSegment]:
    segments = []
    domain = document = ""
    for block in files(__package__).joinpath("text.txt").read_text(encoding="utf-8").split("\n\n")[1:]:
        lines = block.strip().split("\n")
        if lines[0].startswith("["):
            domain, document = lines.pop(0).strip("[]").split()
        wordings = [[part.strip("{}").split("|") for part in re.findall(r"\{.*?\}|[^\s{]+", line)] for line in lines]
        segments.append(DemoSegment(domain, document, dict(zip(LANGUAGES, wordings, strict=True))))
    return segments
