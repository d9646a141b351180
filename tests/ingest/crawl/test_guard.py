"""Every address here that a crawl could connect to is a loopback server of the test's own."""

import ipaddress

import pytest

from ripplerank_ingest.crawl.guard import is_public
from tests.ingest.crawl.sites import Hosts, page, redirect, sitemap, text

PRIVATE = """
    0.0.0.0 0.1.2.3 10.1.2.3 100.64.0.1 127.0.0.1 127.255.0.9 168.63.129.16 169.254.169.254 172.16.0.1
    192.0.0.192 192.168.1.1 198.18.0.1 224.0.0.1 240.0.0.1 255.255.255.255
    :: ::1 ::127.0.0.1 ::ffff:127.0.0.1 ::ffff:100.64.0.1 64:ff9b::10.0.0.1 64:ff9b:1::1 2002:7f00:1::
    2001::1 2001:db8::1 fc00::1 fd00:ec2::254 fe80::1%eth0 fec0::1 ff0e::1
"""
PUBLIC = "8.8.8.8 172.32.0.1 100.128.0.1 2606:4700::1111 ::ffff:8.8.8.8 64:ff9b::8.8.8.8"
LOCALHOST = Hosts({"localhost": "127.0.0.1"})


def test_only_ordinary_internet_addresses_are_public():
    assert [address for address in (PRIVATE + PUBLIC).split() if is_public(address)] == PUBLIC.split()


LURES = {
    "link": lambda url: {"/": page(url)},
    "redirect": lambda url: {"/": redirect(url)},
    "canonical": lambda url: {"/": page(head=f'<link rel="canonical" href="{url}">')},
    "page in a sitemap": lambda url: {"/sitemap.xml": sitemap(url)},
    "sitemap in robots.txt": lambda url: {"/robots.txt": text(f"Sitemap: {url}")},
    "sitemap in an index": lambda url: {"/sitemap.xml": sitemap(url, tag="sitemap")},
    "redirect of a sitemap": lambda url: {"/sitemap.xml": redirect(url)},
    "redirect of robots.txt": lambda url: {"/robots.txt": redirect(url)},
}


def says_private(summary):
    return summary.skipped["private"] or "private address" in str(summary.notes + summary.missed)


@pytest.mark.parametrize("lure", LURES)
def test_nothing_leads_to_another_port_of_a_named_loopback_host(site, new_site, crawl, lure):
    inner = new_site(site.server_address[0])
    site.routes = {"/": page()} | LURES[lure](f"{inner.url}/secret")
    assert says_private(crawl(site.url))
    assert inner.connections == 0


@pytest.mark.parametrize("lure", LURES)
def test_nothing_leads_to_a_subdomain_that_resolves_to_a_private_address(site, new_site, crawl, lure):
    inner = new_site()
    domain = f"lure-{site.server_address[0].replace('.', '-')}.example"
    hosts = Hosts({domain: site.server_address[0], f"inner.{domain}": inner.server_address[0]})
    site.routes = {"/": page()} | LURES[lure](f"http://inner.{domain}:{inner.port}/secret")
    assert says_private(crawl(f"http://{domain}:{site.port}", resolver=hosts))
    assert inner.connections == 0


def test_no_way_of_writing_an_address_gets_past(site, new_site, crawl):
    inner = new_site("127.0.0.1")
    number = int(ipaddress.ip_address("127.0.0.1"))
    hosts = ["127.0.0.1", "127.1", number, hex(number), "0177.0.0.1", "[::ffff:127.0.0.1]", "localhost"]
    urls = [f"http://{host}:{inner.port}/{n}" for n, host in enumerate(hosts)]
    site.routes = {"/": page(*urls), "/robots.txt": text("\n".join(f"Sitemap: {url}" for url in urls))}
    summary = crawl(site.url, resolver=LOCALHOST)
    assert ["private address" in note for note in summary.notes] == [True] * len(urls)
    assert inner.connections == 0


def test_another_name_on_the_named_server_is_another_site(site, crawl):
    hosts = Hosts(dict.fromkeys(["shared.example", "admin.shared.example"], site.server_address[0]))
    site.routes = {"/": page(f"http://admin.shared.example:{site.port}/secret")}
    assert says_private(crawl(f"http://shared.example:{site.port}", resolver=hosts))
    assert site.visited == ["/"]


def test_a_named_host_cannot_move_to_another_private_address_during_the_crawl(site, crawl):
    addresses = iter(["127.0.0.2"])
    hosts = Hosts({"moving.example": lambda: next(addresses, site.server_address[0])})
    assert says_private(crawl(f"http://moving.example:{site.port}", resolver=hosts))
    assert site.connections == 0


def test_private_sites_are_crawled_when_they_are_named(site, new_site, crawl):
    second, by_name = new_site(site.server_address[0]), new_site("127.0.0.1")
    site.routes = {"/": page(f"{second.url}/a")}
    second.otherwise = by_name.otherwise = page()
    assert len(crawl(site.url, second.url, f"http://localhost:{by_name.port}", resolver=LOCALHOST).live) == 4
