"""A small client of the dashboard's routes, which speaks to the real process on the loopback address."""

import http.client
import json
import subprocess
from contextlib import closing, contextmanager

from tests.support import BICAMERAL, PATIENCE, lines_of


class Site:
    def __init__(self, root):
        self.process = subprocess.Popen([BICAMERAL, "dashboard", "--json"], cwd=root, stdout=subprocess.PIPE)
        self.started = json.loads(lines_of(self.process.stdout)())
        self.token = self.started["url"].rpartition("=")[2]

    @contextmanager
    def opening(self, route, body=None):
        """The response, still unread. With a body it is a POST."""
        target = f"{route}{'&' if '?' in route else '?'}token={self.token}"
        with closing(http.client.HTTPConnection("127.0.0.1", self.started["port"], timeout=PATIENCE)) as connection:
            if body is None:
                connection.request("GET", target)
            else:
                connection.request("POST", target, json.dumps(body), {"Content-Type": "application/json"})
            yield connection.getresponse()

    def json(self, route, body=None):
        with self.opening(route, body) as response:
            found = json.load(response)
            assert response.status == 200, found
            return found

    def stop(self):
        self.process.kill()
        self.process.wait(PATIENCE)
