"""Lists the tables that can be imported. A new format is a new entry in `FORMATS`."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, IntEnum, auto


class TableKind(Enum):
    """Says what a table lists in full. `--replace` removes links only from that."""

    CRAWL = auto()
    """It lists the links on its source pages."""
    BACKLINKS = auto()
    """It lists the links from other sites into its target sites, and into what redirects to them."""
    REDIRECTS = auto()
    RATINGS = auto()


class FactKind(IntEnum):
    """Says what a row tells about a page. A redirect beats a canonical, and both beat a page being gone."""

    LINK = 0
    LOST_LINK = 1
    REDIRECT = 2
    CANONICAL = 3
    GONE = 4
    LOST_REDIRECT = 5
    ANSWERS = 6
    """The page answered 200."""
    MOVED = 7
    """The page answered 3xx, and the row does not say where to."""
    UNREAD_LINK = 8
    """The page has a link whose target cannot be read."""
    KNOWN_LINK = 9
    """The index holds this link. This fact does not come from a row."""


@dataclass(frozen=True)
class Format:
    name: str
    kind: TableKind
    columns: Mapping[str, tuple[str, ...]]
    """This maps a role to the names that its column goes by, the best first."""
    required: tuple[str, ...] = ("source", "target")
    mark: str | None = None
    """This column tells the format from others that have the same required columns."""
    types: Mapping[str, FactKind] = field(default_factory=dict)
    """This maps the keyword in a row's `type` column to what the row is."""
    other_types: FactKind | None = FactKind.LINK
    """A row with any other keyword is of this kind. None skips it."""

    @property
    def has_links(self) -> bool:
        return self.kind is not TableKind.RATINGS


_LINKS = {
    "source": ("source", "from", "source url", "from url", "source page"),
    "target": ("destination", "target", "to", "destination url", "target url", "to url", "target page"),
    "anchor": ("anchor", "anchor text", "link text", "ancrage"),
    "alt": ("alt text", "texte alt"),
    "rel": ("rel",),
    "follow": ("follow", "suivre"),
    "nofollow": ("nofollow", "flag nofollow"),
    "ugc": ("ugc",),
    "sponsored": ("sponsored",),
    "lost": ("lost link", "flag deleted"),
    "first-seen": ("first seen", "first indexed date"),
}

LINK_TABLE = Format("table of links", TableKind.CRAWL, _LINKS)
RANKED_DOMAINS = Format(
    "ranked domains",
    TableKind.RATINGS,
    {"rank": ("global rank", "rank"), "domain": ("domain",)},
    required=("rank", "domain"),
)

# The first that fits a header is taken.
FORMATS = (
    Format(
        "Screaming Frog links",
        TableKind.CRAWL,
        _LINKS | {"type": ("type",), "target": ("destination",), "status": ("status code", "code de statut")},
        required=("type", "source", "target"),
        types={
            **dict.fromkeys(("hyperlink", "ahref", "href", "hyperlien"), FactKind.LINK),
            **dict.fromkeys(("httpredirect", "redirectionhttp"), FactKind.REDIRECT),
            **dict.fromkeys(("htmlcanonical", "httpcanonical", "canoniquehtml"), FactKind.CANONICAL),
        },
        other_types=None,
    ),
    Format(
        "Screaming Frog response codes",
        TableKind.REDIRECTS,
        {"source": ("address",), "target": ("redirect url", "redirect uri")},
        mark="status code",
        other_types=FactKind.REDIRECT,
    ),
    Format(
        "Ahrefs backlinks",
        TableKind.BACKLINKS,
        _LINKS
        | {
            "source": ("referring page url",),
            "type": ("type",),
            "chain": ("redirect chain urls",),
            "lost-reason": ("lost status",),
            "source-rating": ("domain rating",),
        },
        mark="referring page url",
        types={"redirect": FactKind.REDIRECT, "canonical": FactKind.CANONICAL},
    ),
    Format("Semrush backlinks", TableKind.BACKLINKS, _LINKS, mark="lost link"),
    Format("Majestic backlinks", TableKind.BACKLINKS, _LINKS, mark="flag nofollow"),
    LINK_TABLE,
    Format(
        "Search Console links",
        TableKind.BACKLINKS,
        _LINKS | {"source": ("linking page",)},
        required=("source",),
    ),
    Format(
        "rated domains",
        TableKind.RATINGS,
        {"domain": ("domain", "target"), "rating": ("dr", "domain rating")},
        required=("domain", "rating"),
    ),
    Format(
        "Common Crawl ranks",
        TableKind.RATINGS,
        {"rank": ("harmonicc pos",), "reversed-domain": ("host rev",)},
        required=("rank", "reversed-domain"),
    ),
    replace(RANKED_DOMAINS, name="Majestic Million", mark="global rank"),
    RANKED_DOMAINS,
)

ROLES = tuple(dict.fromkeys(role for format in FORMATS for role in format.columns))
