import gzip

import pytest

from ripplerank_ingest.crawl.sitemap_formats import parse_sitemap
from ripplerank_ingest.responses.response import BadResponse

XML = """<?xml version="1.0"?>
<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9" xmlns:image="urn:image">
  <url><image:image><image:loc>https://a.example/i.png</image:loc></image:image>
       <loc> <![CDATA[https://a.example/é]]> </loc></url>
  <url><loc>https://a.example/b</loc></url>
</urlset>"""
PAGES = ["https://a.example/é", "https://a.example/b"]


@pytest.mark.parametrize(
    "data",
    [
        XML.encode(),
        f"\n  {XML}".encode("utf-8-sig"),
        XML.encode("utf-16"),
        gzip.compress(XML.encode()),
        XML.replace("</urlset>", "<url><loc>https://a.exa").encode(),
    ],
    ids=["plain", "blank first line", "utf-16", "gzip", "cut off"],
)
def test_a_sitemap_gives_its_pages_however_it_was_saved(data):
    assert parse_sitemap(data) == (PAGES, [])


def test_an_html_page_in_place_of_a_sitemap_lists_nothing():
    assert parse_sitemap(b"<!doctype html><p>Not found") == ([], [])


def test_entities_and_compression_cannot_blow_a_sitemap_up():
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    bomb = f'<!DOCTYPE u [<!ENTITY e0 "ha">{entities}]><urlset><url><loc>&e10;</loc></url></urlset>'
    assert parse_sitemap(bomb.encode()) == ([], [])
    with pytest.raises(BadResponse, match="larger than 50 MiB"):
        parse_sitemap(gzip.compress(bytes(2**20)) * 51)
