from dataclasses import dataclass

from .parts.columns import Values, column, strength_text
from .parts.declare import Json, Listing, report
from .parts.lazy import Array, np
from .parts.node_rows import SiteRows
from .parts.params import OfPageOrSite
from .parts.source import IndexReader
from .parts.subject import About, Subject
from .parts.table import Table

_TITLES = {"passes": "Passes", "dr": "DR", "links": "Links", "domain": "Domain"}
_PARTS = {"base": "base", "internal": "internal links", "top_up": "baseline's top-up"}


class DomainsSummary(About):
    base: float
    internal: float
    top_up: float
    strength: float


@dataclass
class ReferringDomainRows(SiteRows):
    link_counts: Array
    passed: Array
    default_sort = "passes"

    @column(int, sortable=True)
    def links(self) -> Values:
        return self.link_counts

    @column(float, sortable=True, text=strength_text)
    def passes(self) -> Values:
        return self.passed


def _listing(answer: Json, params: Json) -> Listing:
    parts = [f"{words} {strength_text(answer[name])}" for name, words in _PARTS.items() if answer[name]]
    if answer["total"]:
        parts.append(f"domains {strength_text(answer['strength'] - sum(answer[name] for name in _PARTS))}")
    heading = f"Strength {strength_text(answer['strength'])} = {' + '.join(parts)}"
    return Listing(_TITLES, "No referring domains.", [heading])


@report(_listing)
def domains(index: IndexReader, params: OfPageOrSite) -> Table[ReferringDomainRows, DomainsSummary]:
    """List referring domains, and the strength that each passes."""
    subject = Subject(index, url=params.url, site=params.site)
    links = subject.links("external")
    counts = np.bincount(links["domain"][links["followed"]])
    ids = np.flatnonzero(counts)
    sites = index.reader.sites_of_domains(ids)
    if subject.is_site:
        passed = sites.passed_to(int(subject.site.domains[0]))
        earned, strength = float(subject.site.earned_strength[0]), float(subject.site.strength[0])
        summary = DomainsSummary(*subject.about, 1.0, 0.0, strength - earned, strength)
    else:
        passed = np.bincount(links["domain"], links["passes"])[ids]
        internal = float(subject.links("internal")["passes"].sum())
        summary = DomainsSummary(*subject.about, subject.base, internal, 0.0, subject.strength)
    return Table(ReferringDomainRows(index, sites, counts[ids], passed), summary)
