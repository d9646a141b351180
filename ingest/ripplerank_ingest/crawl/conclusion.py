"""Ends a crawl by deciding which pages without a working URL variant are reported, and which are left alone."""

from ..responses.interpret import would_erase_links
from .outbox import Outbox
from .scope import Seed
from .summary import CrawlSummary, FailedPage
from .visit import Visit

_REFUSALS = {
    "robots": "robots.txt forbids it; on a site of your own, use --ignore-robots",
    "private": "its name led to a private address only after the crawl began",
}


async def conclude(
    visits: dict[str, Visit], seeds: list[Seed], outbox: Outbox, summary: CrawlSummary
) -> None:
    """Put the redirects and deletions in the outbox, and the failures in the summary.

    They wait until now because any page might still have linked to a URL variant that works.
    """
    causes: dict[str, str] = {}
    verdicts = []
    summary.waiting = 0
    for key, visit in visits.items():
        if visit.works:
            continue
        if visit.skip in ("depth", "excluded"):
            summary.skipped[visit.skip] += 1
        elif visit.untried:
            summary.waiting += 1
        elif visit.verdict and not visit.in_doubt:
            verdicts.append((visit, visit.verdict))
        elif visit.skip and not visit.in_doubt:
            summary.skipped[visit.skip] += 1
        else:
            causes[key] = visit.failure or "a redirect loop"

    pages = await outbox.known([visit.page.url for visit, _ in verdicts])
    for (visit, verdict), known in zip(verdicts, pages, strict=True):
        if would_erase_links(known, visit.answered):
            causes[visit.page.key] = visit.failure or "the URL variant that last worked could not be checked"
        elif known or verdict.kind == "redirect":
            outbox.put(visit, verdict)
        else:
            # A mistyped address, or a stale line of a sitemap, is no reason to add a page to the index.
            causes[visit.page.key] = "there is no such page (HTTP 404 or 410)"

    pdfs = [(visit, visit.pdf) for visit in visits.values() if visit.pdf]
    pages = await outbox.known([visit.page.url for visit, _ in pdfs])
    for (visit, result), known in zip(pdfs, pages, strict=True):
        # A PDF can hold links, which an import may know of and the crawler cannot read.
        if known and known.links:
            summary.files += 1
        else:
            outbox.put(visit, result)

    summary.failed += [FailedPage(visits[key].page.url, cause) for key, cause in causes.items()]
    for key, page in {seed.page.key: seed.page for seed in seeds}.items():
        if key in causes:
            summary.missed.append(FailedPage(page.url, causes[key]))
        elif (visit := visits[key]).skip and not visit.works and not visit.verdict:
            summary.missed.append(FailedPage(page.url, _REFUSALS[visit.skip]))
