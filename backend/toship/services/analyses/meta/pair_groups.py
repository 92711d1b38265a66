"""Groups of system pairs that a metric may serve differently."""

from toship.languages import language
from toship.results.pools import Direction
from toship.services.analyses.meta.queries import Scenario
from toship.storage.tables import TestSetVersion

SCENARIO_TITLES: dict[Scenario, str] = {
    "into-english": "Into English",
    "from-english": "From English",
    "non-english": "Without English",
    "non-latin": "Into a non-Latin script",
    "cjk": "Into Chinese, Japanese or Korean",
    "non-wmt": "Into a language outside WMT",
    "incremental": "Versions of one family",
    "independent": "Independent systems",
}

_CJK_SCRIPTS = {"Hans", "Hant", "Hani", "Jpan", "Kore", "Hang"}
# Targets of the news and general tasks from 2006 to 2024, whose judgements learned metrics are trained on.
_WMT_TARGETS = frozenset(
    {"bn", "cs", "de", "en", "es", "et", "fi", "fr", "gu", "ha", "he", "hi", "hr", "hu", "is", "iu", "ja"}
    | {"kk", "km", "lt", "lv", "liv", "pl", "ps", "ro", "ru", "sah", "ta", "tr", "uk", "xh", "zh", "zu"}
)


def direction_of(version: TestSetVersion) -> Direction:
    if language(version.target_lang).code == "en":
        return "into-english"
    return "from-english" if language(version.source_lang).code == "en" else "non-english"


def language_scenarios(version: TestSetVersion) -> list[Scenario]:
    target = language(version.target_lang)
    holds: dict[Scenario, bool] = {
        direction_of(version): True,
        "non-latin": target.script != "Latn",
        "cjk": target.script in _CJK_SCRIPTS,
        "non-wmt": target.code not in _WMT_TARGETS,
    }
    return [scenario for scenario, held in holds.items() if held]


def in_scenario(scenario: Scenario | None, languages: list[Scenario], incremental: bool) -> bool:
    return scenario in (None, *languages, "incremental" if incremental else "independent")
