import os
import re
from itertools import islice

import pytest

from ripplerank_ingest.worker import OverMemory, OverTime, Worker


def test_results_exceptions_and_items_come_back_from_one_process():
    with Worker(30, 256 << 20) as worker:
        child = worker.call(os.getpid)
        with pytest.raises(ValueError, match="invalid literal"):
            worker.call(int, "x")
        assert list(worker.iterate(islice, [None, 0, 2, 3], 3)) == [None, 0, 2]
        assert worker.call(os.getpid) == child != os.getpid()
    assert not os.path.exists(f"/proc/{child}")


@pytest.mark.parametrize(
    ("work", "max_seconds", "limit"),
    [((re.fullmatch, "(a*)*b", "a" * 99), 3, OverTime), ((bytearray, 300 << 20), 30, OverMemory)],
)
def test_work_past_a_limit_ends_with_its_process_and_the_next_gets_a_new_one(work, max_seconds, limit):
    with Worker(max_seconds, 256 << 20) as worker:
        child = worker.call(os.getpid)
        with pytest.raises(limit):
            worker.call(*work)
        assert not os.path.exists(f"/proc/{child}")
        assert worker.call(abs, -1) == 1
