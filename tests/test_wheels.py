"""CI's wheel check, run against an index that each test lays out in a folder."""

import html
import os
import subprocess
import sys

import pytest

from support.data import ROOT

PYTHONS = ("cp311", "cp312", "cp313", "cp314")
PLATFORMS = ("manylinux2014_x86_64", "manylinux_2_28_aarch64", "macosx_11_0_arm64")


def wheels(release, pythons=PYTHONS, platforms=PLATFORMS):
    return [f"{release}-{python}-{python}-{platform}.whl" for python in pythons for platform in platforms]


class Index:
    def __init__(self, folder):
        self.folder = folder

    def publish(self, name, files, requires_python=""):
        links = (f'<a href="{file}" data-requires-python="{html.escape(requires_python)}">{file}</a>' for file in files)
        (self.folder / "simple" / name).mkdir(parents=True)
        (self.folder / "simple" / name / "index.html").write_text("<!DOCTYPE html>" + "\n".join(links))

    def install(self, name, version, tag):
        record = self.folder / "installed" / f"{name}-{version}.dist-info"
        record.mkdir(parents=True)
        (record / "METADATA").write_text(f"Name: {name}\nVersion: {version}\n")
        (record / "WHEEL").write_text(f"Tag: {tag}\n")

    def problems(self, *pins):
        (self.folder / "pins.txt").write_text("\n".join(pins))
        environment = {name: value for name, value in os.environ.items() if not name.startswith("PIP_")}
        environment |= {
            "PIP_CONFIG_FILE": os.devnull,
            "PIP_INDEX_URL": (self.folder / "simple").as_uri(),
            "PIP_NO_CACHE_DIR": "1",
            "PYTHONPATH": str(self.folder / "installed"),
        }
        command = [sys.executable, ROOT / ".ci" / "check_wheels.py", self.folder / "pins.txt"]
        run = subprocess.run(command, env=environment, capture_output=True, text=True)
        assert run.returncode == (1 if run.stderr else 0), run.stderr
        return run.stderr.splitlines()


@pytest.fixture
def index(tmp_path):
    return Index(tmp_path)


def test_every_way_to_need_no_compiler_passes(index):
    index.publish("compiled-one", [*wheels("compiled_one-1.0"), "compiled_one-0.1.win32.exe"], ">=3.11.4")
    index.publish("stable", [f"stable-1.0-cp39-abi3-{platform}.whl" for platform in PLATFORMS])
    index.publish("pure", ["pure-1.0-py2.py3-none-any.whl"])
    index.publish("dictionary", ["dictionary-1.0.tar.gz"])
    index.install("dictionary", "1.0", "py3-none-any")
    assert index.problems("# A comment", "Compiled_One==1.0", "", "stable==1", "pure==1.0", "dictionary==1.0") == []


def test_missing_wheels_are_named(index):
    published = wheels("pycld2-0.42", PYTHONS[:3], ["manylinux2014_x86_64", "macosx_11_0_arm64"])
    index.publish("pycld2", [*published, "pycld2-0.42.tar.gz", *wheels("pycld2-0.43")])
    assert index.problems("pycld2==0.42") == [
        "pycld2==0.42 has no wheel for Python 3.11 on Linux arm64",
        "pycld2==0.42 has no wheel for Python 3.12 on Linux arm64",
        "pycld2==0.42 has no wheel for Python 3.13 on Linux arm64",
        "pycld2==0.42 has no wheel for Python 3.14 on Linux x86-64, Linux arm64, macOS arm64",
    ]


def test_wheels_for_similar_platforms_do_not_count(index):
    similar = ["musllinux_1_2_x86_64", "manylinux_2_39_aarch64", "macosx_11_0_x86_64"]
    free_threaded = [f"near-1.0-cp314-cp314t-{platform}.whl" for platform in PLATFORMS]
    index.publish("near", [*wheels("near-1.0", PYTHONS[:3]), *wheels("near-1.0", ["cp314"], similar), *free_threaded])
    assert index.problems("near==1.0") == [
        "near==1.0 has no wheel for Python 3.14 on Linux x86-64, Linux arm64, macOS arm64"
    ]


def test_a_source_archive_passes_only_if_it_was_built_as_pure_python(index):
    for name in ("compiled", "absent", "older"):
        index.publish(name, [f"{name}-1.0.tar.gz"])
    index.install("compiled", "1.0", "cp311-cp311-linux_x86_64")
    index.install("older", "0.9", "py3-none-any")
    compiled, absent, older = index.problems("compiled==1.0", "absent==1.0", "older==1.0")
    assert "is not pure Python" in compiled
    assert "install this version" in absent and "install this version" in older


def test_requires_python_must_admit_every_version(index):
    index.publish("capped", ["capped-1.0-py3-none-any.whl"], "<3.14")
    assert index.problems("capped==1.0") == ["capped==1.0 does not admit Python 3.14: it requires <3.14"]


@pytest.mark.parametrize(
    ("line", "told"), [("unheard-of==1.0", "is not on the index"), ("loose>=1.0", "name==version"), ("", "no pins")]
)
def test_what_cannot_be_checked_fails(index, line, told):
    assert told in index.problems(line)[-1]
