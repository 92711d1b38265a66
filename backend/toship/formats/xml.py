"""XML, read piece by piece, with no entity expanded and nothing fetched."""

import io
import re
from collections.abc import Collection, Iterator
from xml.etree.ElementTree import Element, ParseError

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import iterparse

from toship import limits
from toship.errors import InvalidInput, TooLarge
from toship.formats.decoding import decode
from toship.formats.records import File

_DECLARED = re.compile(rb"""\s*<\?xml[^>]{0,100}encoding=["'](?!(?i:utf))([\w.-]+)""")
_ROOT = re.compile(r"<(?![?!])(?:[\w.-]+:)?([\w.-]+)")
# Comments, character data and processing instructions. One that is never closed runs to the end.
_HOLDS_NO_TAGS = re.compile(r"<(?:!--.*?(?:-->|\Z)|!\[CDATA\[.*?(?:]]>|\Z)|\?.*?(?:\?>|\Z))", re.DOTALL)


def root_name(start: str) -> str | None:
    match = _ROOT.search(re.sub(r"(?s)<!--.*?-->", "", start[:4096])) if start.lstrip().startswith("<") else None
    return match[1] if match else None


def elements(file: File, names: Collection[str]) -> Iterator[tuple[Element, list[Element]]]:
    """Each such element whole, with its ancestors. Namespaces are dropped, and it is emptied after use."""
    declared = _DECLARED.match(file.content)
    text = decode(file, declared[1].decode() if declared else None)
    _check_element_count(file.name, text)
    open_elements: list[Element] = []
    try:
        for event, element in iterparse(io.StringIO(text), ("start", "end")):
            if event == "start":
                element.tag = element.tag.rpartition("}")[2]
                open_elements.append(element)
                if len(open_elements) > limits.XML_DEPTH:
                    raise TooLarge(f"{file.name} nests elements deeper than the limit of {limits.XML_DEPTH}.")
            elif open_elements.pop().tag in names:
                yield element, open_elements
                element.clear()
    except ParseError as error:
        raise InvalidInput(f"{file.name}, line {error.position[0]}: bad XML: {str(error).partition(':')[0]}.") from None
    except DefusedXmlException:
        raise InvalidInput(f"{file.name} declares entities, which are never expanded. Write them out.") from None


def _check_element_count(name: str, text: str) -> None:
    """Counts the opening tags without parsing, which would take over a minute to reach the limit."""
    if text.count("<") <= limits.XML_ELEMENTS:
        return
    tags = _HOLDS_NO_TAGS.sub("", text)
    if tags.count("<") - tags.count("</") - tags.count("<!") > limits.XML_ELEMENTS:
        raise TooLarge(f"{name} has more than the limit of {limits.XML_ELEMENTS:,} elements.")


def inner_text(element: Element | None, without: Collection[str] = ()) -> str:
    """`without` names the children that hold markup rather than words."""
    if element is None:
        return ""
    parts = (("" if child.tag in without else inner_text(child, without)) + (child.tail or "") for child in element)
    return (element.text or "") + "".join(parts)
