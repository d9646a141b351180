"""What is left of a site that was forgotten, or of an address that was only tried: nothing."""

import random

import pytest

from ripplerank_scorer.errors import Refused
from ripplerank_scorer.history import losses
from ripplerank_scorer.store import keys
from tests.reports.asking import Reports, column, day, rows_in
from tests.support.disk import files_holding
from tests.support.local import baseline, crawled, forgotten, link, redirected, structs, unlink

NAME, PATH, OLD_PATH, ANCHOR = SECRETS = [random.Random(seed).randbytes(10).hex() for seed in range(4)]
SITE = f"{NAME}.example"
HOME, NEWS, SHOP = f"https://{SITE}/", "https://news.example/", "https://shop.example/"
FILLER = [link(f"{NEWS}{n}", f"{SHOP}{n % 700}", anchor=f"filler {n}") for n in range(3000)]


@pytest.fixture
def local(tmp_path):
    with Reports(tmp_path) as local:
        local.send([*FILLER, baseline(SITE, 60), baseline("news.example", 70), link(NEWS, SHOP + "lost")])
        local.send([crawled(HOME, HOME + PATH, SHOP), link(NEWS, HOME + OLD_PATH, anchor=ANCHOR)])
        local.send([link(NEWS, HOME + PATH, anchor=ANCHOR), link(HOME + OLD_PATH, SHOP + "lost")])
        local.send([redirected("https://moved.example/", HOME)])
        local.restart(clean=True)
        local.day = 1
        local.send([unlink(NEWS, HOME + OLD_PATH), unlink(HOME + OLD_PATH, SHOP + "lost")])
        local.send([unlink(NEWS, SHOP + "lost")])
        local.day = 2
        yield local


def traces(local):
    values = b"".join(value for _, value in local.index.rocks.scan(b""))
    in_store = [secret for secret in SECRETS if secret.encode() in values]
    return in_store + [path for secret in SECRETS for path in files_holding(local.index.data, secret)]


def past(local, url):
    return [(point["ur"], point["dr"]) for point in local.ask("overview", url=url)["history"]]


@pytest.mark.parametrize("clean", [True, False])
def test_a_forgotten_site_is_in_no_file_and_no_report_and_others_keep_their_past(local, clean):
    assert set(SECRETS) <= set(traces(local)) and past(local, HOME + OLD_PATH)[0][0] > 0
    others_past = past(local, SHOP + "lost")[:2]
    assert not local.send([forgotten(SITE)])
    for _ in range(2):
        assert traces(local) == []
        local.assert_exact()
        assert local.ask("changes", site=SITE)["total"] == 0
        assert {point for url in ("", PATH, OLD_PATH) for point in past(local, HOME + url)} == {(0, 0)}
        lost = local.ask("changes", site="shop.example", change="lost")["rows"]
        assert [(row["day"], row["source"], row["target"]) for row in lost] == [(day(1), NEWS, SHOP + "lost")]
        assert past(local, SHOP + "lost")[:2] == others_past
        local.restart(clean=clean)


def test_forgetting_a_large_site_pushes_no_other_loss_out_of_the_log(tmp_path, monkeypatch):
    monkeypatch.setattr(losses, "CHUNKS", 4)
    with Reports(tmp_path) as local:
        local.send([link(NEWS, SHOP), crawled(HOME, *(f"{HOME}{n}" for n in range(1000)))])
        local.send([unlink(NEWS, SHOP), forgotten(SITE)])
        assert column(local.ask("changes", site="shop.example"), "source") == [NEWS]


def test_events_before_it_are_forgotten_and_those_after_it_count(local):
    local.send([link(NEWS, HOME + "before"), forgotten(SITE), link(NEWS, HOME + "after")])
    assert column(local.ask("changes", site=SITE), "target") == [HOME + "after"]
    assert files_holding(local.index.data, PATH) == []
    local.assert_exact()


@pytest.mark.parametrize("writes", range(5))
def test_an_erasure_that_a_crash_interrupts_is_finished_after_the_next_start(local, monkeypatch, writes):
    local.index.apply(structs([forgotten(SITE)]))
    local.index.commit()
    local.history.append(forgotten(SITE))
    monkeypatch.setattr("ripplerank_scorer.store.journal._REWRITE_BATCH_BYTES", 0)
    allowed = iter([local.index.rocks.write] * writes)
    monkeypatch.setattr(local.index.rocks, "write", lambda batch: next(allowed)(batch))
    with pytest.raises(StopIteration):
        local.index.tidy()
    local.restart(clean=False)
    local.index.tidy()
    assert traces(local) == [] and len(list(local.index.rocks.scan(keys.JOURNAL))) == 1
    local.restart(clean=False)
    local.assert_exact()


def test_an_export_under_way_leaves_out_the_losses_that_were_erased(local):
    parts = local.export("changes", site="shop.example", change="lost")
    local.send([forgotten(SITE)])
    assert [row["source"] for row in rows_in(parts)] == [NEWS]


@pytest.mark.parametrize("part", [f"sub.{SITE}", HOME + PATH, ""])
def test_naming_less_than_a_site_is_rejected_alone(local, part):
    assert list(local.send([link(NEWS, SHOP), forgotten(part), link(SHOP, NEWS)])) == [1]
    local.assert_exact()


def test_a_what_if_cannot_forget(local):
    with pytest.raises(Refused, match="site_forgotten"):
        local.ask("what_if", events=[forgotten(SITE)])


def test_a_what_if_leaves_its_addresses_and_anchors_in_no_file(tmp_path):
    with Reports(tmp_path) as local:
        local.send(FILLER)
        tried = local.ask("what_if", events=[link(NEWS, HOME + PATH, anchor=ANCHOR), baseline(OLD_PATH, 5)])
        assert tried["pages"][1]["after"] > 0 and traces(local) == []
        local.restart(clean=True)
        assert traces(local) == []
