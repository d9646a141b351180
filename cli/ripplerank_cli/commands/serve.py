import contextlib
import logging
import shlex
import tempfile
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from ripplerank_ingest.kafka.settings import SASL_MECHANISMS, SECURITY_PROTOCOLS, KafkaSettings
from ripplerank_scorer.errors import CannotRun
from ripplerank_server.settings import DEFAULT_HOST, DEFAULT_PORT, DEFAULT_STALL_TIMEOUT_S, ServiceSettings

from ..connection import data_option
from ..logs import set_up_logging
from ..output import was_typed

if TYPE_CHECKING:
    from ripplerank_server.node import Node

log = logging.getLogger(__name__)

_FILE = click.Path(exists=True, dir_okay=False)
_PEM = click.Path(exists=True, dir_okay=False, path_type=Path)


def _offsets(
    ctx: click.Context, param: click.Parameter, texts: tuple[str, ...]
) -> tuple[tuple[int, int], ...]:
    pairs = [text.split(":") for text in texts]
    if not all(len(pair) == 2 and all(map(str.isdecimal, pair)) for pair in pairs):
        raise click.BadParameter("write a partition and an offset, such as 0:1234")
    return tuple((int(partition), int(offset)) for partition, offset in pairs)


@click.command("serve", context_settings={"show_default": True})
@data_option
@click.option("--host", default=DEFAULT_HOST, help="Any but a loopback address needs tokens.")
@click.option("--port", type=click.IntRange(0, 65535), default=DEFAULT_PORT, help="0 picks one.")
@click.option("--demo", is_flag=True, help="Serve sample links that keep changing, from a throwaway folder.")
@click.option(
    "--assumed-links",
    type=click.IntRange(1, 1000),
    help="A page with fewer links is taken to have this many. Fixed when a store is made.  [default: 10]",
)
@click.option("--read-token", help="The token that lookups and reports need.")
@click.option("--write-token", help="The token that events need. It may read too.")
@click.option("--tls-cert", type=_PEM, help="Serve HTTPS with this PEM certificate chain.")
@click.option("--tls-key", type=_PEM, help="Its private key.")
@click.option(
    "--stall-timeout",
    "stall_timeout_s",
    type=click.IntRange(3),
    metavar="SECONDS",
    default=DEFAULT_STALL_TIMEOUT_S,
    help="After this long in one step, the scorer counts as stalled and /readyz fails.",
)
@click.option("--log-json", is_flag=True, help="Log one JSON object a line.")
@click.option("--kafka", metavar="HOST:PORT", help="Follow a topic on these brokers, with commas between.")
@click.option("--topic", "kafka_topic", default="links", help="It is created if it is missing.")
@click.option(
    "--accept-gap", "kafka_accept_gap", is_flag=True, help="Go on although the topic has lost events."
)
@click.option(
    "--skip-offset",
    "kafka_skip_offsets",
    metavar="PARTITION:OFFSET",
    multiple=True,
    callback=_offsets,
    help="Leave out this message of the topic.",
)
@click.option("--kafka-group", default="ripplerank", help="The group that lag tools see.")
@click.option("--kafka-security-protocol", type=click.Choice(SECURITY_PROTOCOLS), default="PLAINTEXT")
@click.option(
    "--kafka-sasl-mechanism", type=click.Choice(SASL_MECHANISMS), help="How to log in.  [default: PLAIN]"
)
@click.option("--kafka-sasl-username", help="Who to log in as.")
@click.option("--kafka-sasl-password", help="Its password. Prefer the variable, which `ps` does not show.")
@click.option("--kafka-ca-file", type=_FILE, help="The PEM certificates to verify the brokers with.")
@click.option("--kafka-cert-file", type=_FILE, help="A client certificate.")
@click.option("--kafka-key-file", type=_FILE, help="Its private key.")
def command(data: Path, demo: bool, log_json: bool, kafka: str | None, **options: Any) -> None:
    """Run the scorer, the API and the explorer."""
    import asyncio

    from ripplerank_server.service import serve

    if demo and kafka:
        raise click.UsageError("--demo makes up links, and must not send them to a topic; leave out --kafka")
    kafka_options = {
        name.removeprefix("kafka_"): options.pop(name) for name in list(options) if name.startswith("kafka_")
    }
    set_up_logging(as_json=log_json)

    async def main_task(node: Node, url: str) -> None:
        if demo:
            from ..demo import run_demo

            await run_demo(node.scorer, lambda advice: _announce(url, advice.format(url=url), log_json))
        _announce(url, _advice(node), log_json)
        await asyncio.Event().wait()

    with contextlib.ExitStack() as stack:
        if demo:
            data = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="ripplerank-demo-")))
        settings = ServiceSettings(
            data, kafka=KafkaSettings(kafka, **kafka_options) if kafka else None, **options
        )
        try:
            serve(settings, main_task)
        except CannotRun as error:
            if not log_json:
                raise
            log.error("%s", error)
            raise click.exceptions.Exit(1) from None
    log.info("Stopped.")


def _advice(node: Node) -> str:
    data, kafka = node.settings.data, node.settings.kafka
    if kafka:
        return f"Data in {data}. Next: produce link events to the topic {kafka.topic!r} on {kafka.servers}."
    if node.scorer.progress and (topic := node.scorer.progress.topic):
        return f"Data in {data}. It follows the topic {topic!r}, so without --kafka it is read-only."
    option = f" --data {shlex.quote(str(data))}" if was_typed("data") else ""
    return f"Data in {data}. Next: open that address, or run `ripplerank crawl{option} https://your-site.example`."


def _announce(url: str, advice: str, log_json: bool) -> None:
    if log_json:
        log.info("Ripplerank is serving at %s. %s", url, advice)
    else:
        with contextlib.suppress(OSError):  # The output may be a file on a full disk.
            click.echo(f"Ripplerank is serving at {url}\n{advice}\nCtrl-C stops it.")
