"""Simulated systems, annotators and a learned metric: outputs are references with known damage."""

from collections.abc import Sequence
from dataclasses import dataclass
from random import Random

from toship.demo.corpus import DemoSegment, join


@dataclass(frozen=True)
class SimulatedSystem:
    name: str
    family: str
    description: str
    errors: float  # per word
    paraphrases: float  # how often it picks a good wording that the reference does not have


_FAMILY_LIKENESS = 0.9

SYSTEMS = (
    SimulatedSystem("Atlas-1", "in-house", "The model in production.", 0.100, 0.30),
    SimulatedSystem("Atlas-2", "in-house", "The model that might replace it.", 0.050, 0.25),
    SimulatedSystem("Atlas-2-small", "in-house", "A distilled candidate, close to it.", 0.058, 0.27),
    SimulatedSystem(
        "Prompted-LLM", "llm", "Accurate but free in its wording, which string metrics punish.", 0.035, 0.70
    ),
    SimulatedSystem("Vendor-A", "vendor-a", "A literal outside service.", 0.125, 0.15),
    SimulatedSystem("Vendor-B", "vendor-b", "Another outside service.", 0.090, 0.42),
    SimulatedSystem("Open-Model", "open", "A public multilingual model.", 0.140, 0.38),
    SimulatedSystem("Word-by-Word", "dictionary", "Far worse than the rest: an outlier.", 0.480, 0.40),
)


@dataclass(frozen=True)
class SimulatedTranslation:
    text: str
    quality: float  # from 0 to 1


def translate(
    system: SimulatedSystem, segments: Sequence[DemoSegment], source: str, target: str
) -> list[SimulatedTranslation]:
    vocabulary = [options[0] for segment in segments for options in segment.wordings[target] if options[0].isalpha()]
    fitness = Random(f"{system.family} {source} {target}").uniform(0.75, 1.25)
    translations = []
    for line, segment in enumerate(segments):
        # Seeded by family, so that versions of one model make many of the same mistakes, as real ones do.
        rate = system.errors * fitness * Random(f"{system.name} {source} {segment.document}").uniform(0.6, 1.4)
        words: list[str] = []
        quality = 1.0
        for place, options in enumerate(segment.wordings[target]):
            where = f"{source} {target} {line} {place}"
            inherited = Random(f"{system.name} {where} inherits").random() < _FAMILY_LIKENESS
            random = Random(f"{system.family if inherited else system.name} {where}")
            word = options[random.random() < system.paraphrases and len(options) > 1]
            if random.random() >= rate or not any(character.isalnum() for character in word):
                words.append(word)
                continue
            kind = random.random()
            if word.isdigit():
                words.append(str(int(word) + 1))
                quality *= 0.5
            elif kind < 0.3:
                quality *= 0.75  # the word is left out
            elif kind < 0.55 and words:
                words.insert(-1, word)
                quality *= 0.88
            else:
                words.append(random.choice(vocabulary))
                quality *= 0.7
        translations.append(SimulatedTranslation(join(words, target), quality))
    return translations


def rate(name: str, pair: str, translations: Sequence[SimulatedTranslation]) -> list[tuple[int, str, int]]:
    """Line, annotator and DA score. Annotators differ in strictness and in how much of the scale they use."""
    ratings = []
    random = Random(f"ratings {name} {pair}")
    for line, translation in enumerate(translations, 1):
        for number in random.sample(range(1, 7), 2):
            habits = Random(f"annotator {pair} {number}")
            score = habits.uniform(80, 96) - habits.uniform(60, 90) * (1 - translation.quality) + random.gauss(0, 8)
            ratings.append((line, f"simulated-{number}", min(100, max(0, round(score)))))
    return ratings


def estimate(name: str, pair: str, translations: Sequence[SimulatedTranslation]) -> list[float]:
    """A metric that sees through paraphrases, with noise and biases of its own."""
    random = Random(f"metric {name} {pair}")
    bias = random.gauss(0, 2.5)
    return [round(40 + bias + 50 * translation.quality + random.gauss(0, 7), 2) for translation in translations]
