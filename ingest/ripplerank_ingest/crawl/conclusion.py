"""The end of a crawl: which pages without a working spelling are reported, and which are left alone."""

from collections.abc import Mapping, Sequence

from ..responses import PageEvent, would_wipe
from .outbox import Outbox
from .scope import Seed
from .summary import Failure, Summary
from .visit import Visit

_REFUSALS = {
    "robots": "robots.txt forbids it; on a site of your own, use --ignore-robots",
    "private": "its name led to a private address only after the crawl began",
}


async def conclude(
    visits: Mapping[str, Visit],
    pdfs: Sequence[PageEvent],
    seeds: Sequence[Seed],
    outbox: Outbox,
    summary: Summary,
) -> None:
    """Send the redirects and deletions, and complete the summary. The outbox must be closed and empty.

    They wait until now because any page might still have linked to a spelling that works.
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
        elif visit.verdict and visit.verdict.event and not visit.in_doubt:
            verdicts.append((visit, visit.verdict.event))
        elif visit.skip and not visit.in_doubt:
            summary.skipped[visit.skip] += 1
        else:
            causes[key] = visit.failure or "a redirect loop"

    pages = await outbox.known([event.url for _, event in verdicts])
    for (visit, event), known in zip(verdicts, pages, strict=True):
        if would_wipe(known, visit.answered):
            causes[visit.page.key] = visit.failure or "the spelling that last worked could not be checked"
        elif visit.verdict and visit.verdict.kind == "redirect":
            summary.redirects += 1
            outbox.put(event)
        elif known:
            summary.gone += 1
            outbox.put(event)
        else:
            # A mistyped address, or a stale line of a sitemap, is no reason to add a page to the index.
            causes[visit.page.key] = "there is no such page (HTTP 404 or 410)"

    for event, known in zip(pdfs, await outbox.known([event.url for event in pdfs]), strict=True):
        # A PDF can hold links, which an import may know of and the crawler cannot read.
        if not (known and known.links):
            outbox.put(event)
    await outbox.run()

    summary.failed += [Failure(visits[key].page.url, cause) for key, cause in causes.items()]
    for key, page in {seed.page.key: seed.page for seed in seeds}.items():
        if key in causes:
            summary.missed.append(Failure(page.url, causes[key]))
        elif (visit := visits[key]).skip and not visit.works and not visit.verdict:
            summary.missed.append(Failure(page.url, _REFUSALS[visit.skip]))
