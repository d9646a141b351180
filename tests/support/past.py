"""A data folder that has been fed for many days."""

import time

from tests.support.local import Local

DAY_S = 86_400


def write_past(data, events_by_days_ago):
    now = time.time()
    days_ago = max(events_by_days_ago)
    with Local(data, clock=lambda: now - days_ago * DAY_S) as local:
        for days_ago in sorted(events_by_days_ago, reverse=True):
            assert not local.send(events_by_days_ago[days_ago])
