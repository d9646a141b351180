"""A scorer that stops making progress."""

import os
import signal

from tests.support.local import link
from tests.support.service import Service, eventually


def test_a_stalled_scorer_fails_the_probe_but_not_lookups_and_cannot_hold_up_a_stop(tmp_path):
    def is_ready():
        return service.request("GET", "/readyz").status == 200

    with Service(tmp_path, "--stall-timeout", 3) as service:
        service.send([link("https://a.example/", "https://b.example/")])
        os.kill(scorer := service.scorer_pid, signal.SIGSTOP)
        eventually(lambda: not is_ready())
        assert "stalled" in service.request("GET", "/readyz").json()["error"]
        assert not service.get("/v1/status")["ready"] and service.rating("b.example")["backlinks"] == 1

        os.kill(scorer, signal.SIGCONT)
        eventually(is_ready)

        os.kill(scorer, signal.SIGSTOP)
        assert service.stop() == 1
        assert "was stalled" in service.log.read_text().splitlines()[-1]
        service.start()
        assert service.rating("b.example")["backlinks"] == 1
