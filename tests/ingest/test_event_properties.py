"""Events with any values in their fields, through the reader, a real index and its export."""

import json
from datetime import UTC, timedelta, timezone

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from ripplerank_ingest import events as ev
from ripplerank_ingest.identity import default_identity
from ripplerank_scorer.queries.export import ExportParams, export
from ripplerank_scorer.queries.verify import Nothing, verify
from tests.support.local import Local

texts = st.text(st.characters(exclude_categories=()), max_size=20)
anything = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats() | texts,
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(texts, inner, max_size=2),
    max_leaves=3,
)
urls = st.builds("https://{}.example/{}".format, st.sampled_from("abc"), st.sampled_from(["", "x"]) | texts)
zones = st.sampled_from([None, UTC, timezone(timedelta(hours=23)), timezone(timedelta(hours=-23))])
labels = {"rel": st.just("nofollow") | texts, "anchor": texts}
FIELDS = {
    "link_added": {"source": urls, "target": urls, **labels},
    "link_removed": {"source": urls, "target": urls},
    "page_crawled": {
        "url": urls,
        "links": st.lists(st.fixed_dictionaries({"url": urls | texts}, optional=labels)),
    },
    "page_redirected": {"url": urls, "target": urls},
    "page_deleted": {"url": urls},
    "domain_baseline": {"domain": urls | texts, "rating": st.floats(0, 100)},
}
moments = {"at": st.datetimes(timezones=zones).map(lambda moment: moment.isoformat())}
sound = st.one_of(
    st.fixed_dictionaries({"type": st.just(kind), **fields}, optional=moments)
    for kind, fields in FIELDS.items()
)
spoiled = sound.flatmap(
    lambda event: st.builds(
        lambda name, value: {**event, name: value}, st.sampled_from([*event, "at"]), anything
    )
)


@pytest.fixture(scope="module")
def local(tmp_path_factory):
    with Local(tmp_path_factory.mktemp("events")) as opened:
        yield opened


def is_refused_by_producers(event):
    try:
        ev.source_domain(event, default_identity())
    except ev.BadEvent:
        return True
    return False


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.lists(sound | spoiled, max_size=6))
def test_each_event_counts_or_is_rejected_alone_and_the_index_stays_exact_and_exportable(local, events):
    lines = [json.dumps(event).encode() for event in events]
    decoded = ev.decode_events(b"\n".join(lines))
    assert decoded.events == [event for line in lines for event in ev.decode_events(line).events]
    assert len(decoded.events) + len(decoded.rejected) == len(events)

    errors = local.index.apply(decoded.events)
    local.index.commit()
    assert errors.keys() == {at for at, event in enumerate(decoded.events) if is_refused_by_producers(event)}
    assert verify(local.index, Nothing()).work().ok
    exported = ev.decode_events(b"".join(export(local.index, ExportParams())))
    assert not exported.rejected and not any(map(is_refused_by_producers, exported.events))
