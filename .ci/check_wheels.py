"""Confirm that every pin installs without a compiler on each supported Python and platform.

    .venv/bin/python .ci/check_wheels.py [constraints/core.txt]

It reads the lists of files on the indexes that pip is configured with, and downloads no package.
Run it in the environment where the pins are installed: that is how it knows which source-only ones are pure Python.
"""

import sys
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass
from functools import cache
from importlib import metadata
from pathlib import Path
from typing import Any

from packaging.specifiers import SpecifierSet
from packaging.tags import Tag, compatible_tags, cpython_tags, mac_platforms
from packaging.utils import (
    InvalidSdistFilename,
    InvalidWheelFilename,
    canonicalize_name,
    parse_sdist_filename,
    parse_wheel_filename,
)
from packaging.version import Version

# pip has no public way to list a project's files. Its own classes bring its indexes, credentials and certificates.
from pip._internal.commands import create_command
from pip._internal.index.collector import LinkCollector, parse_links
from pip._internal.models.link import Link

CORE_PINS = Path(__file__).resolve().parents[1] / "constraints" / "core.txt"


def _manylinux(machine: str) -> list[str]:
    """Return the platform tags that glibc 2.28 (Debian 10, RHEL 8) accepts."""
    generations = [*(f"_2_{minor}" for minor in range(5, 29)), "1", "2010", "2014"]
    return [f"manylinux{generation}_{machine}" for generation in generations]


PYTHONS = ("3.11", "3.12", "3.13", "3.14")
PLATFORMS = {
    "Linux x86-64": _manylinux("x86_64"),
    "Linux arm64": _manylinux("aarch64"),
    "macOS arm64": list(mac_platforms((14, 0), "arm64")),
}


@dataclass(frozen=True)
class Pin:
    name: str
    version: Version

    def __str__(self) -> str:
        return f"{self.name}=={self.version}"


@dataclass(frozen=True)
class ReleaseFile:
    tags: frozenset[Tag]  # A source archive has none.
    requires_python: SpecifierSet


def read_pins(path: Path) -> list[Pin]:
    """Read `name==version` lines. Any other requirement is an error, because skipping it would leave it unchecked."""
    pins = []
    for line in path.read_text(encoding="utf-8").splitlines():
        if requirement := line.partition("#")[0].strip():
            name, _, version = requirement.partition("==")
            try:
                pins.append(Pin(canonicalize_name(name.strip(), validate=True), Version(version)))
            except ValueError:
                sys.exit(f"{path}: '{requirement}' is not of the form name==version.")
    if not pins:
        sys.exit(f"{path} has no pins.")
    return pins


def configured_indexes() -> LinkCollector:
    """Return a reader of the indexes that `pip download` would use here."""
    command: Any = create_command("download")
    options, _ = command.parse_args([])
    return LinkCollector.create(command._build_session(options), options)


def published_files(pin: Pin, indexes: LinkCollector) -> Iterator[ReleaseFile]:
    """Yield the files of the pinned version. pip's find-links are left out, as other machines do not have them."""
    for url in indexes.search_scope.get_index_urls_locations(pin.name):
        if (page := indexes.fetch_response(Link(url, cache_link_parsing=False))) is None:
            continue
        for link in parse_links(page):
            # Old releases have eggs, installers and versions of other forms.
            with suppress(InvalidWheelFilename, InvalidSdistFilename):
                if link.is_wheel:
                    _, version, _, tags = parse_wheel_filename(link.filename)
                else:
                    version, tags = parse_sdist_filename(link.filename)[1], frozenset()
                if version == pin.version:
                    yield ReleaseFile(tags, SpecifierSet(link.requires_python or ""))


@cache
def accepted_tags(python: str, platform: str) -> frozenset[Tag]:
    """Return the tags of the wheels that the ordinary, not free-threaded, build of this CPython can install."""
    version = Version(python).release
    interpreter = "cp" + python.replace(".", "")
    compiled = cpython_tags(version, [interpreter], PLATFORMS[platform])
    return frozenset([*compiled, *compatible_tags(version, interpreter, PLATFORMS[platform])])


def source_only_problem(pin: Pin) -> str | None:
    """Judge a release that has no wheel by the one that pip built from its source when it installed it here."""
    installed = next(iter(metadata.distributions(name=pin.name)), None)
    if installed is None or Version(installed.version) != pin.version:
        return "has only a source archive; install this version to show whether it is pure Python"
    tags = [line for line in (installed.read_text("WHEEL") or "").splitlines() if line.startswith("Tag:")]
    if not tags or not all(tag.endswith("-none-any") for tag in tags):
        return "has only a source archive, which is not pure Python"
    return None


def problems_of(pin: Pin, files: Iterable[ReleaseFile]) -> Iterator[str]:
    """Yield each reason why the pin would not install, or would need a compiler."""
    if not (files := list(files)):
        yield "is not on the index, or the index could not be read"
        return
    has_wheels = any(file.tags for file in files)
    if not has_wheels and (problem := source_only_problem(pin)):
        yield problem
    for python in PYTHONS:
        # The newest patch release stands for the series, so that ">=3.11.4" admits 3.11.
        admitted = [file for file in files if f"{python}.99" in file.requires_python]
        if not admitted:
            yield f"does not admit Python {python}: it requires {files[0].requires_python}"
        elif has_wheels:
            tags = frozenset().union(*(file.tags for file in admitted))
            if lacking := [platform for platform in PLATFORMS if tags.isdisjoint(accepted_tags(python, platform))]:
                yield f"has no wheel for Python {python} on {', '.join(lacking)}"


def main(path: Path = CORE_PINS) -> int:
    pins, indexes = read_pins(path), configured_indexes()
    with ThreadPoolExecutor(8) as pool:
        releases = list(pool.map(lambda pin: list(published_files(pin, indexes)), pins))
    problems = [
        f"{pin} {problem}" for pin, files in zip(pins, releases, strict=True) for problem in problems_of(pin, files)
    ]
    if problems:
        print(*problems, sep="\n", file=sys.stderr)
        return 1
    print(f"All {len(pins)} pins install without a compiler on Python {', '.join(PYTHONS)} for {', '.join(PLATFORMS)}.")
    return 0


if __name__ == "__main__":
    sys.exit(main(*map(Path, sys.argv[1:])))
