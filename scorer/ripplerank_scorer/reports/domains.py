from dataclasses import dataclass

from .parts.declare import Json, Listing, Report
from .parts.params import OfPageOrSite
from .parts.source import Array, IndexReader, np
from .parts.subject import About, Subject
from .parts.table import SITE_FIELDS, Field, Fields, SiteRows, Table, strength_text

_PARTS = {"base": "base", "internal": "internal links", "top_up": "baseline's top-up"}


class DomainsSummary(About):
    base: float
    internal: float
    top_up: float
    strength: float


@dataclass
class DomainRows(SiteRows):
    links: Array
    passes: Array


FIELDS: Fields[DomainRows] = {
    **SITE_FIELDS,
    "links": Field(int, lambda rows: rows.links, sort=True),
    "passes": Field(float, lambda rows: rows.passes, sort=True, text=strength_text),
}


def _listing(answer: Json, params: Json) -> Listing:
    parts = [f"{words} {strength_text(answer[name])}" for name, words in _PARTS.items() if answer[name]]
    if answer["total"]:
        parts.append(f"domains {strength_text(answer['strength'] - sum(answer[name] for name in _PARTS))}")
    heading = f"Strength {strength_text(answer['strength'])} = {' + '.join(parts)}"
    return Listing("passes dr links domain", "No referring domains.", [heading])


@Report(_listing, FIELDS, sort="passes")
def domains(index: IndexReader, params: OfPageOrSite) -> Table[DomainsSummary]:
    """List referring domains, and the strength that each passes."""
    subject = Subject(index, url=params.url, site=params.site)
    links = subject.links("external")
    counts = np.bincount(links["domain"][links["followed"]])
    ids = np.flatnonzero(counts)
    sites = index.reader.sites_of(ids)
    if subject.is_site:
        passed = sites.vote + sites.handover * (sites.moved_to == subject.site.domains[0])
        earned, strength = float(subject.site.earned_strength[0]), float(subject.site.strength[0])
        summary = DomainsSummary(*subject.about, 1.0, 0.0, strength - earned, strength)
    else:
        passed = np.bincount(links["domain"], links["passes"])[ids]
        internal = float(subject.links("internal")["passes"].sum())
        summary = DomainsSummary(*subject.about, subject.base, internal, 0.0, subject.strength)
    return Table(DomainRows(index, sites, counts[ids], passed), summary)
