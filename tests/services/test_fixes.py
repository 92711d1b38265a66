"""A fix to toship, or to a library, reaches the results that were stored before it."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from sacrebleu.metrics import CHRF

from support import programs
from support.data import OUTPUT, REFERENCE, ROOT

# Of the source's 17 different words, all but Boot, liegt, Hafen, warten, Regen, Tür, öffnet and Markt are stop words.
RIGHT = {"chrf": pytest.approx(CHRF().corpus_score(OUTPUT, [REFERENCE]).score), "rater's mean": 50, "words": 8}


class Installation:
    """A copy of toship, beside a folder of libraries that hide the installed ones."""

    def __init__(self, folder):
        self.folder, self.libraries = folder, folder / "libraries"
        shutil.copytree(ROOT / "backend", folder / "backend")
        (folder / "alembic").symlink_to(ROOT / "alembic")

    def plant(self, module, right, wrong):
        source = self.folder / "backend/toship" / module
        assert right in source.read_text()
        source.write_text(source.read_text().replace(right, wrong))

    def mend(self, module):
        shutil.copy(ROOT / "backend/toship" / module, self.folder / "backend/toship" / module)

    def install_faulty_stop_words(self):
        (described := self.libraries / "stopwordsiso-0.0.1.dist-info").mkdir(parents=True)
        (described / "METADATA").write_text("Metadata-Version: 2.1\nName: stopwordsiso\nVersion: 0.0.1\n")
        (self.libraries / "stopwordsiso.py").write_text("def stopwords(language): return {'das'}\n")

    def ask(self):
        paths = f"{self.libraries}:{self.folder / 'backend'}:{ROOT / 'tests'}"
        command = [sys.executable, Path(__file__).with_name("ask.py"), self.folder / "data"]
        return json.loads(subprocess.check_output(command, env=programs.environment() | {"PYTHONPATH": paths}))


def wrong_answers(answers):
    return [name for name, right in RIGHT.items() if answers[name] != right]


def test_each_planted_fault_leaves_the_stored_results_once_it_is_mended(tmp_path):
    toship = Installation(tmp_path)
    toship.install_faulty_stop_words()
    toship.plant("services/uploads/row_sets.py", '"line": [0] * count,', '"line": [0] * count, "score": [1] * count,')
    toship.plant("metrics/chrf.py", "[in_output, in_reference, matches]", "[in_output, in_reference, matches // 2]")
    assert wrong_answers(toship.ask()) == ["chrf", "rater's mean", "words"]

    shutil.rmtree(toship.libraries)
    assert wrong_answers(toship.ask()) == ["chrf", "rater's mean"]

    toship.mend("services/uploads/row_sets.py")
    answers = toship.ask()
    assert wrong_answers(answers) == ["chrf"]
    assert "chrF of a on t" not in answers["computed"], "what does not run the mended code is kept"

    toship.mend("metrics/chrf.py")
    assert wrong_answers(toship.ask()) == []
