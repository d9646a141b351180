"""Reads the addresses in one sitemap file, which may be XML, an index or plain text, gzipped or not."""

from contextlib import suppress
from xml.parsers import expat

from ..responses.response import decompress

MAX_SITEMAP_BYTES = 50 * 2**20
"""The sitemap protocol sets this limit."""


def parse_sitemap(data: bytes) -> tuple[list[str], list[str]]:
    """Return the pages and the further sitemaps that a sitemap lists. Malformed XML counts up to the fault."""
    if data.startswith(b"\x1f\x8b"):
        data = decompress(data, "gzip", MAX_SITEMAP_BYTES)
    # Templates often leave a blank line before the XML declaration.
    data = data.removeprefix(b"\xef\xbb\xbf").lstrip()
    if data.startswith(b"http"):
        return [url for line in data.decode(errors="replace").splitlines() if (url := line.strip())], []
    found: dict[str, list[str]] = {"url": [], "sitemap": []}
    open_tags = [""]
    text: list[str] = []

    def start(name: str, attributes: object) -> None:
        open_tags.append(name.rpartition(":")[2])
        text.clear()

    def end(name: str) -> None:
        if open_tags.pop() == "loc" and open_tags[-1] in found and (address := "".join(text).strip()):
            found[open_tags[-1]].append(address)
        text.clear()

    def refuse(*declaration: object) -> None:
        raise ValueError

    # Namespaces are not expanded and default attributes are refused: both are copied into every element.
    parser = expat.ParserCreate()
    parser.StartElementHandler, parser.EndElementHandler = start, end
    parser.CharacterDataHandler, parser.AttlistDeclHandler = text.append, refuse
    with suppress(expat.ExpatError, ValueError, LookupError):
        parser.Parse(data, True)
    return found["url"], found["sitemap"]
