"""Proxy variables are only parsed here, or name a server on loopback."""

import os
import socket
import threading

import httpx
import pytest

from decklore.crawl.http.proxies import keep_libraries_off_proxies, proxy_for
from decklore.crawl.run import crawl_source
from decklore.settings import Settings, SourceSettings
from decklore.store.raw.decks import RawStore
from tests.crawl.stub import Answer, Casual

SITE = httpx.URL("https://site.invalid")
LOCAL = "127.0.0.1:1080"


@pytest.fixture
def environment(monkeypatch):
    clean = {key: value for key, value in os.environ.items() if "proxy" not in key.lower()}
    monkeypatch.setattr(os, "environ", clean)
    return clean


@pytest.fixture
def crawl_by_proxy(folder):
    chosen = SourceSettings(enabled=True, base_url="http://site.invalid")
    settings = Settings(sources={"tappedout": chosen})
    return lambda: crawl_source("tappedout", folder, RawStore(folder), settings)


@pytest.mark.parametrize(
    ("variables", "proxy"),
    [
        ({}, None),
        ({"ALL_PROXY": f"socks5h://{LOCAL}"}, f"socks5h://{LOCAL}"),
        ({"all_proxy": f"socks://{LOCAL}"}, f"socks5://{LOCAL}"),
        ({"ALL_PROXY": f"socks4://{LOCAL}", "HTTPS_PROXY": LOCAL}, f"http://{LOCAL}"),
        ({"HTTPS_PROXY": LOCAL, "NO_PROXY": "fd00::/8,[::1],10.0.0.0/8"}, f"http://{LOCAL}"),
        ({"HTTPS_PROXY": LOCAL, "NO_PROXY": "fd00::/8, .invalid"}, None),
        ({"HTTPS_PROXY": LOCAL, "NO_PROXY": "*"}, None),
    ],
)
def test_the_crawler_keeps_its_proxy_when_libraries_lose_theirs(environment, variables, proxy):
    environment.update(variables)
    assert getattr(proxy_for(SITE), "url", None) == proxy
    keep_libraries_off_proxies()
    assert getattr(proxy_for(SITE), "url", None) == proxy


@pytest.mark.parametrize("proxy", [f"socks4://{LOCAL}", f"http://{LOCAL}"])
def test_loopback_is_reached_whatever_the_variables_say(environment, serve, crawl, proxy):
    environment.update(ALL_PROXY=proxy, NO_PROXY="fd00::/8")
    site = serve(Casual(1))
    assert crawl(site).new == 1
    keep_libraries_off_proxies()
    assert httpx.get(f"{site.url}/robots.txt").status_code == 404


@pytest.mark.parametrize("proxy", [f"socks4://me:hunter2@{LOCAL}", "http://me:hunter2@127.0.0.1:x"])
def test_an_unusable_proxy_is_named_but_not_quoted(environment, crawl_by_proxy, proxy):
    environment["ALL_PROXY"] = proxy
    message = crawl_by_proxy().message
    assert ("ALL_PROXY" in message, "hunter2" in message) == (True, False)


def test_a_request_goes_through_the_proxy(environment, serve, crawl_by_proxy):
    proxy = serve(lambda _: Answer(404), Answer(200, "User-agent: *\nCrawl-delay: 9999"))
    environment.update(HTTP_PROXY=proxy.url, NO_PROXY="fd00::/8")
    assert crawl_by_proxy().outcome == "refused"
    assert [visit.headers["Host"] for visit in proxy.log] == ["site.invalid"]


def test_a_socks_proxy_that_answers_nonsense_is_named(environment, crawl_by_proxy):
    def answer_nonsense():
        with listener.accept()[0] as connection:
            connection.recv(64)
            connection.sendall(b"HTTP/1.1 400")

    with socket.create_server(("127.0.0.1", 0)) as listener:
        threading.Thread(target=answer_nonsense, daemon=True).start()
        environment["ALL_PROXY"] = f"socks5://127.0.0.1:{listener.getsockname()[1]}"
        assert "Check ALL_PROXY" in crawl_by_proxy().message
