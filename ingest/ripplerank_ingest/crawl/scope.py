"""Decides which pages belong to the sites that the user named."""

from collections.abc import Sequence
from urllib.parse import unquote

import ada_url
import msgspec

from ..identity import Identity, Page, with_scheme
from .settings import CrawlSettings


class Seed(msgspec.Struct, frozen=True):
    """An address that the user named."""

    page: Page
    variants: tuple[str, ...]
    login: str | None
    """This is the `user:password` in the address."""


def parse_seed(text: str, identity: Identity) -> Seed:
    """Parse a typed address, or raise `BadUrl`. One without a scheme is tried with https and then with http."""
    page = identity.typed(text)
    url = ada_url.URL(with_scheme(text))
    login = unquote(f"{url.username}:{url.password}") if url.username or url.password else None
    plain = "http" + page.url.removeprefix("https")
    guessed = with_scheme(text) != text.strip() and identity.page(plain).key == page.key
    return Seed(page, (page.url, plain) if guessed else (page.url,), login)


class CrawlScope:
    def __init__(self, seeds: Sequence[Seed], settings: CrawlSettings) -> None:
        self.domains = {seed.page.domain for seed in seeds}
        self._exclude = settings.exclude
        self._key_prefixes = {
            "domain": ("",),
            "host": tuple(seed.page.host + "/" for seed in seeds),
            "folder": tuple(_folder(seed.page) for seed in seeds),
        }[settings.within]

    def __contains__(self, page: Page) -> bool:
        return page.domain in self.domains and (page.key + "/").startswith(self._key_prefixes)

    def excludes(self, page: Page) -> bool:
        return any(pattern.search(page.url) for pattern in self._exclude)


def _folder(page: Page) -> str:
    """Return the page's folder, which is `/docs/` for `/docs`, `/docs/` and `/docs/index.html` alike."""
    path = page.key.partition("?")[0]
    parent, _, name = path.rpartition("/")
    is_file = name.rpartition(".")[2].isalpha() and "." in name
    return f"{parent}/" if is_file or not name else f"{path}/"
