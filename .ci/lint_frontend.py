"""Checks what the formatters cannot: long lines in templates, and style sheets against the pages that use them."""

import re
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path

import tinycss2
from tinycss2.ast import Node

ROOT = Path(__file__).resolve().parents[1]
LINE_LENGTH = 120


def long_lines(templates: Iterable[Path]) -> Iterator[str]:
    """The formatter does not break a long Jinja expression."""
    for template in templates:
        for number, line in enumerate(template.read_text("utf-8").splitlines(), 1):
            if len(line) > LINE_LENGTH:
                yield f"{template}:{number}: the line has more than {LINE_LENGTH} characters"


def style_faults(sheets: Iterable[Path], users: Iterable[Path]) -> Iterator[str]:
    """`users` are the templates, scripts and modules that may name a class or a variable of the sheets."""
    styles = {sheet: sheet.read_text("utf-8") for sheet in sheets}
    others = {path: path.read_text("utf-8") for path in users}
    words = {word for text in others.values() for word in re.findall(r"[\w-]+", text)}
    for sheet, text in styles.items():
        for line, fault in _rule_faults(tinycss2.parse_stylesheet(text, skip_comments=True), words):
            yield f"{sheet}:{line}: {fault}"
    defined = {name for text in styles.values() for name in re.findall(r"(--[\w-]+)\s*:", text)}
    for path, text in (styles | others).items():
        for name in sorted(set(re.findall(r"var\((--[\w-]+)\)", text)) - defined):
            yield f"{path}: no style sheet defines {name}"


def _rule_faults(nodes: Iterable[Node], words: set[str]) -> Iterator[tuple[int, str]]:
    declared = set()
    for node in nodes:
        if node.type == "error":
            yield node.source_line, node.message
        elif node.type == "declaration":
            if node.name in declared:
                yield node.source_line, f"{node.name} is set twice"
            declared.add(node.name)
        elif node.type in ("qualified-rule", "at-rule") and node.content is not None:
            for name in re.findall(r"\.([a-z][\w-]*)", tinycss2.serialize(node.prelude)):
                if name not in words:
                    yield node.source_line, f"nothing uses the class {name}"
            yield from _rule_faults(tinycss2.parse_blocks_contents(node.content, skip_comments=True), words)


def main() -> int:
    templates, static = sorted(ROOT.glob("frontend/templates/*.html")), ROOT / "frontend/static"
    users = [
        *templates,
        *static.glob("*.js"),
        *ROOT.glob("backend/toship/charts/*.py"),
        *ROOT.glob("backend/toship/web/pages/*.py"),
    ]
    faults = [*long_lines(templates), *style_faults(sorted(static.glob("*.css")), users)]
    for fault in faults:
        print(fault)
    return 1 if faults else 0


if __name__ == "__main__":
    sys.exit(main())
