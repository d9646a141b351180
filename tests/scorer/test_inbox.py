"""When the commit loop takes more deliveries before it commits."""

from ripplerank_ingest.kafka.fetch import Fetch
from ripplerank_ingest.kafka.settings import Position
from ripplerank_scorer.runtime.inbox import Delivery, Inbox


def fetched(lag):
    return Delivery(Fetch(Position("links", None, {0: 1}), lag), b"{}", 0)


def test_a_small_delivery_joins_the_commit_only_while_the_topic_holds_more():
    inbox, waiting = Inbox(), fetched(0)
    inbox.deliver(waiting)
    assert inbox.take_backlog(fetched(lag=0)) == []
    assert inbox.take_backlog(fetched(lag=1)) == [waiting]
    assert inbox.take_backlog(fetched(lag=1)) == [], "a consumer that has fallen silent holds up no commit"
