"""A real `ripplerank serve`, in processes of its own."""

import json
import os
import signal
import subprocess
import sys
import time
import urllib.error
import urllib.parse
import urllib.request
from pathlib import Path

from ripplerank_server.folder import read_service_info

from .exact import Exact

RIPPLERANK = [sys.executable, "-m", "ripplerank_cli"]
_OPENER = urllib.request.build_opener(urllib.request.ProxyHandler({}))


def run_cli(*args, input=None, env=None, timeout=200):
    """Run a command, and return it with its output as text. `input` is text or bytes."""
    done = subprocess.run(
        [*RIPPLERANK, *map(str, args)],
        input=input.encode() if isinstance(input, str) else input or b"",
        env={**os.environ, **(env or {})},
        capture_output=True,
        timeout=timeout,
    )
    done.stdout, done.stderr = done.stdout.decode(), done.stderr.decode()
    return done


def eventually(condition, timeout=30):
    """Wait until `condition()` is true, and return its value."""
    deadline = time.monotonic() + timeout
    while not (value := condition()):
        assert time.monotonic() < deadline, "the condition never held"
        time.sleep(0.02)
    return value


def json_lines(events):
    return "".join(json.dumps(event) + "\n" for event in events).encode()


class Service:
    """Its requests carry the owner's token. `wait` is "ready", "loaded", "serving" or None."""

    def __init__(self, folder, *args, wait="ready"):
        self.data = Path(folder) / "data"
        self.log = Path(folder) / "serve.log"
        self.args = [str(arg) for arg in args]
        self.port = 0
        self.process = None
        self._wait = wait

    def __enter__(self):
        self.start(wait=self._wait)
        return self

    def __exit__(self, *_):
        if self.process.poll() is None:
            self.stop()

    def start(self, wait="ready"):
        self.log.parent.mkdir(parents=True, exist_ok=True)
        with self.log.open("ab") as log:
            command = [*RIPPLERANK, "serve", "--data", str(self.data), "--port", str(self.port), *self.args]
            self.process = subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log)
        if wait:
            try:
                eventually(lambda: self._has_reached(wait), timeout=280)
            except BaseException:
                self.process.kill()
                self.process.wait()
                raise

    def _has_reached(self, state):
        assert self.process.poll() is None, self.log.read_text()
        note = read_service_info(self.data)
        if not note or note.pid != self.process.pid:
            return False
        self.url, self.token, self.port = note.url, note.token, int(note.url.rpartition(":")[2])
        try:
            return self.request("GET", "/v1/status").json().get(state)
        except OSError:
            return False

    def stop(self, number=signal.SIGTERM):
        self.process.send_signal(number)
        return self.process.wait(60)

    def kill(self):
        self.stop(signal.SIGKILL)

    @property
    def scorer_pid(self):
        return int(Path(f"/proc/{self.process.pid}/task/{self.process.pid}/children").read_text().split()[0])

    def request(self, method, path, /, body=None, headers=None, **params):
        """Any answer, with `status`, `headers`, `body` and `json()`. A header set to None is left out."""
        if body is not None and not isinstance(body, bytes):
            body = json.dumps(body).encode()
        headers = {"Authorization": f"Bearer {self.token}", **(headers or {})}
        url = self.url + path + ("?" + urllib.parse.urlencode(params, doseq=True) if params else "")
        sent = {name: value for name, value in headers.items() if value is not None}
        try:
            answer = _OPENER.open(urllib.request.Request(url, body, sent, method=method), timeout=120)
        except urllib.error.HTTPError as error:
            answer = error
        with answer:
            return Answer(answer.status, answer.headers, answer.read())

    def get(self, path, /, **params):
        return self.request("GET", path, **params).ok()

    def post(self, path, /, body=None, **params):
        return self.request("POST", path, body, **params).ok()

    def send(self, events):
        """Send event dicts, all of which must be accepted, and wait until they are visible."""
        events = list(events)
        for first in range(0, len(events), 5000):
            part = events[first : first + 5000]
            assert self.post("/v1/events", json_lines(part), wait="true") == {
                "accepted": len(part),
                "rejected": [],
            }

    def rating(self, url):
        return self.get("/v1/rating", url=url)

    def ratings(self, urls):
        groups = (urls[first : first + 1000] for first in range(0, len(urls), 1000))
        return [rating for group in groups for rating in self.post("/v1/ratings", {"urls": group})["results"]]

    def assert_exact(self, events, assumed_links=10):
        return Exact(events, assumed_links).check(self.ratings)

    def cli(self, command, *args, **options):
        return run_cli(command, "--data", self.data, *args, **options)


class Answer:
    def __init__(self, status, headers, body):
        self.status, self.headers, self.body = status, headers, body

    def json(self):
        return json.loads(self.body)

    def ok(self):
        assert self.status == 200, (self.status, self.body)
        return self.json()
