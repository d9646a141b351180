import click

from ._report import Show, table_options

_SHOWN = {
    "dr": "DR",
    "baseline": "Baseline",
    "ref_domains": "Ref. domains",
    "pages": "Pages",
    "domain": "Domain",
}


@click.command("sites")
@click.option("--crawled", is_flag=True, help="Leave out sites that are known only by their baseline.")
@table_options
def command(show: Show, crawled: bool) -> None:
    """List sites by DR."""
    show(
        "/v1/sites",
        _SHOWN,
        empty="The index has no sites; fill it with `crawl` or `import`.",
        crawled=crawled,
    )
