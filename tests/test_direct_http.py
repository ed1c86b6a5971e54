from urllib.request import ProxyHandler

import pytest

from bicameral.server.direct_http import opener_for


@pytest.mark.parametrize(
    ("host", "is_proxied"),
    [
        *((host, False) for host in ("localhost", "127.0.0.1", "[::1]", "0.0.0.0", "127.0.1.1", "model.localhost")),
        *((host, True) for host in ("example.com", "localhost.example.com", "127.0.0.1.example.com")),
    ],
)
def test_what_is_meant_for_this_machine_goes_to_no_proxy(monkeypatch, host, is_proxied):
    """The opener is only built. Nothing is sent."""
    monkeypatch.setenv("http_proxy", "http://proxy.invalid")
    assert any(isinstance(each, ProxyHandler) for each in opener_for(f"http://{host}:11434").handlers) == is_proxied
