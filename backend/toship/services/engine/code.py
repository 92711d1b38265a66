"""The fingerprint of the code behind a result, which is part of that result's key.

A version number would go stale the first time that somebody forgot to raise it, and so would a list of files. So the
fingerprint is worked out from the imports: it covers a module, every module of toship that it leads to, and the
version of every library that those import.
"""

import hashlib
import re
import sys
from collections.abc import Iterable
from functools import cache
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from toship.wording import listed

_SOURCE_ROOT = Path(__file__).resolve().parents[__name__.count(".")]
_SEPARATOR = ", "
# Parsing every module would add half a second to each process's start. ruff keeps each import absolute and on lines
# of its own, and a test holds what this finds against import-linter's graph.
_IMPORT = re.compile(r"^ *(?:from ([\w.]+) )?import (\([^)]*\)|.*)", re.MULTILINE)


@cache
def fingerprint(module: str) -> str:
    """Such as "toship 3fa2c1d09b7e4a15, python 3.12, numpy 2.3.0".

    Ask for it when a process starts. After an upgrade, the files are no longer the code that the process runs.
    """
    modules, imported = _reachable_from(module)
    digest = hashlib.sha256()
    for path in sorted({path for name in modules for path in _files_of(name)}):
        digest.update(path.relative_to(_SOURCE_ROOT).as_posix().encode() + _digest_of(path))
    versions = [f"{name} {_version_of(name)}" for name in sorted(_libraries(imported))]
    python = f"python {sys.version_info.major}.{sys.version_info.minor}"
    return _SEPARATOR.join([f"toship {digest.hexdigest()[:16]}", python, *versions])


def own_part(code: str) -> str:
    """The part of a fingerprint that stands for toship's own source."""
    return code.partition(_SEPARATOR)[0]


def describe_difference(asked: str, installed: str) -> str:
    """Tells an operator why a worker will not compute what the server asks for."""
    on_server, on_worker = set(asked.split(_SEPARATOR)), set(installed.split(_SEPARATOR))
    return (
        f"This worker has {listed(sorted(on_worker - on_server))}, but the server has "
        f"{listed(sorted(on_server - on_worker))}. Install the same versions on both."
    )


def _reachable_from(module: str) -> tuple[set[str], set[str]]:
    """The modules of toship that importing this one runs, and the other packages that they import."""
    modules: set[str] = set()
    packages: set[str] = set()
    waiting = [module]
    while waiting:
        name = waiting.pop()
        package, parent = name.partition(".")[0], name.rpartition(".")[0]
        if package != "toship":
            packages.add(package)
        # The top package only offers `compare`. A name without a source is one that was imported from a module.
        elif parent and name not in modules and _source_of(name):
            modules.add(name)
            waiting += [parent, *_imports_of(name)]
    return modules, packages - sys.stdlib_module_names


@cache
def _source_of(module: str) -> Path | None:
    path = _SOURCE_ROOT.joinpath(*module.split("."))
    # Compared with the folder's listing, since macOS would find the class `Bleu` as the file bleu.py.
    for source in (path / "__init__.py", path.with_name(f"{path.name}.py")):
        if source.is_file() and source in _listing(source.parent) and source.parent in _listing(source.parent.parent):
            return source
    return None


@cache
def _listing(folder: Path) -> frozenset[Path]:
    return frozenset(folder.iterdir())


def _files_of(module: str) -> list[Path]:
    """The module's source, and the data files that lie beside it."""
    source = _source_of(module)
    assert source
    return [source, *_data_files(source.parent)]


@cache
def _data_files(folder: Path) -> list[Path]:
    visible = (path for path in _listing(folder) if not path.name.startswith("."))
    return [path for path in visible if path.suffix != ".py" and path.is_file()]


@cache
def _digest_of(path: Path) -> bytes:
    return hashlib.sha256(path.read_bytes().replace(b"\r\n", b"\n")).digest()


@cache
def _imports_of(module: str) -> list[str]:
    """What a module imports, inside functions too. After `from a import b`, both `a` and `a.b` may be modules."""
    source = _source_of(module)
    assert source
    imported: list[str] = []
    for origin, listing in _IMPORT.findall(source.read_text("utf-8")):
        names = re.findall(r"[\w.]+", listing)
        imported += [origin, *(f"{origin}.{name}" for name in names)] if origin else names[:1]
    return imported


def _libraries(packages: Iterable[str]) -> set[str]:
    """The distributions that provide these packages, and all that they depend on, such as sacreBLEU's MeCab."""
    extras = {canonicalize_name(each.name): frozenset(each.extras) for each in _requirements("toship", frozenset())}
    waiting = [canonicalize_name(name) for package in packages for name in _providers().get(package, ())]
    libraries: set[str] = set()
    while waiting:
        if (name := waiting.pop()) not in libraries and _version_of(name):
            libraries.add(name)
            waiting += (canonicalize_name(each.name) for each in _requirements(name, extras.get(name, frozenset())))
    return libraries


@cache
def _requirements(library: str, extras: frozenset[str]) -> list[Requirement]:
    """Leaves out what only some platforms need, or a server and its workers could never agree."""
    return [
        each
        for each in map(Requirement, metadata.requires(library) or ())
        if each.marker is None or any(str(each.marker) == f'extra == "{extra}"' for extra in extras)
    ]


_providers = cache(metadata.packages_distributions)


@cache
def _version_of(library: str) -> str | None:
    try:
        return metadata.version(library)
    except metadata.PackageNotFoundError:
        return None
