import click

from ripplerank_server.client import Api

from ..connection import with_api
from ..output import Form, Row, form_options, print_rows
from ._report import say, site_option, strength, subject

_HISTORY_DAYS_SHOWN = 10
_GROUPS = ("strength", "site")


@click.command("overview")
@click.argument("url")
@site_option
@form_options
@with_api
def command(api: Api, form: Form, url: str, site: bool) -> None:
    """Show a page's ratings, its place in its site, and their history."""
    page = api.get("/v1/overview", **subject(url, site))
    if form != "table":
        print_rows([_flat(page) if form == "csv" else page], form, {})
        return
    for line in (*_page(page), "", *_site(page, page["site"])):
        say(line)
    if len(page["history"]) > 1:
        say("")
        print_rows(page["history"][-_HISTORY_DAYS_SHOWN:], form, {"day": "Day", "ur": "UR", "dr": "DR"})


def _flat(page: Row) -> Row:
    parts = {f"{group}_{name}": value for group in _GROUPS for name, value in page[group].items()}
    return {name: value for name, value in page.items() if name not in _GROUPS} | parts


def _page(page: Row) -> list[str]:
    heading = f"UR {page['ur']}  {page['url']}"
    if not page["known"]:
        return [heading, "  Not in the index."]
    parts = {name: strength(value) for name, value in page["strength"].items()}
    status = {"live": "", "gone": " Deleted.", "redirect": f" Redirects to {page['redirects_to']}"}
    depth = "No way from home" if page["depth"] is None else f"Click depth {page['depth']}"
    return [
        heading,
        f"  Place {page['place']:,} of {page['site']['pages']:,} in its site. {depth}.{status[page['status']]}",
        "  Backlinks {backlinks:,}, referring domains {ref_domains:,}, internal links {internal_links:,}, "
        "links out {links:,}".format_map(page),
        "  Strength {total} = base {base} + internal {internal} + external {external}".format_map(parts),
    ]


def _site(page: Row, site: Row) -> list[str]:
    heading = f"DR {page['dr']}  {page['domain']}"
    if site["place"] is None:
        return [heading, "  Not in the index."]
    baseline = f" Baseline {page['baseline']}." if page["baseline"] else ""
    return [
        heading,
        f"  Place {site['place']:,} of {site['sites']:,} sites.{baseline}",
        f"  Backlinks {site['backlinks']:,}, referring domains {page['site_ref_domains']:,}, "
        f"internal links {site['internal_links']:,}",
        "  Pages {pages:,}: deleted {gone:,}, redirects {redirects:,}, orphans {orphans:,}".format_map(site),
    ]
