import gzip
import hashlib
from contextlib import closing
from itertools import repeat

import httpx
import pytest

from decklore.crawl.adapter import Request
from decklore.crawl.errors import BarredError, PageError, RefusedError
from decklore.crawl.http.client import Client
from decklore.crawl.http.pace import Pace, RunControl
from decklore.crawl.state import CrawlState, now
from decklore.store.downloads.snapshots import SnapshotFile
from tests.crawl.stub import Answer

PACKED = gzip.compress(b"combos" * 1_000)


@pytest.fixture
def target(tmp_path):
    return tmp_path / "file"


@pytest.fixture
def download(target):
    def run(site, path="/file.gz", known=None, **options):
        pace = Pace(httpx.URL(site.url), 0.0001, CrawlState(), lambda: None, RunControl())
        with closing(Client(site.url, pace, 5, **options)) as client:
            return client.download(Request(path, max_bytes=1 << 20), target, known)

    return run


def test_a_file_is_saved_as_it_was_sent(serve, download, target):
    got = download(serve(lambda _: Answer(200, PACKED, {"Content-Encoding": "gzip", "ETag": "1"})))
    assert target.read_bytes() == PACKED
    assert (got.sha256, got.etag) == (hashlib.sha256(PACKED).hexdigest(), "1")


def test_a_known_file_is_not_sent_again(serve, download, target):
    site = serve(lambda _: Answer(304, headers={"Content-Length": 1 << 30}))
    assert download(site, known=SnapshotFile("", "", now(), '"1"', "Monday")) is None
    sent = site.log[-1].headers
    assert (sent["If-None-Match"], sent["If-Modified-Since"]) == ('"1"', "Monday")
    assert not target.exists()


def test_a_file_that_is_cut_short_is_fetched_again(serve, download, target):
    answers = [PACKED, Answer(200, PACKED * 2, {"Content-Length": 9 * len(PACKED)})]
    download(serve(lambda _: answers.pop()))
    assert target.read_bytes() == PACKED


@pytest.mark.parametrize(
    ("answer", "error"),
    [
        (Answer(200, repeat(b" " * 65_536)), PageError),
        (Answer(304), PageError),
        (Answer(200, "<title>Just a moment...</title>"), RefusedError),
    ],
)
def test_a_failed_download_leaves_no_file(serve, download, target, answer, error):
    with pytest.raises(error):
        download(serve(lambda _: answer))
    assert not target.exists()


def test_a_second_host_has_its_own_robots_and_gets_no_key(serve, download):
    first = serve(lambda _: b"")
    second = serve(lambda _: PACKED, Answer(200, "User-agent: *\nDisallow: /no\nCrawl-delay: 0.1"))
    assert download(first, f"{second.url}/yes", key="secret").origin == f"{second.url}/yes"
    assert (first.paths, second.paths) == ([], ["/robots.txt", "/yes"])
    assert second.log[1].time - second.log[0].time >= 0.1
    assert all("Authorization" not in visit.headers for visit in second.log)
    with pytest.raises(BarredError):
        download(first, f"{second.url}/no")


@pytest.mark.parametrize(
    ("link", "allowed"),
    [
        ("https://files.invalid/a", True),
        ("https://api.invalid/a", True),
        ("http://files.invalid/a", False),
        ("https://files.invalid:8443/a", False),
        ("https://files.invalid.other.invalid/a", False),
        ("https://user@files.invalid/a", False),
        ("http://127.0.0.1:1/a", False),
        ("file:///a", False),
        ("", False),
    ],
)
def test_an_index_leads_only_to_the_sources_own_hosts(link, allowed):
    client = Client("https://api.invalid", None, 1, second_host="https://files.invalid")
    with closing(client):
        if allowed:
            assert client._locate(Request(link)) == link
        else:
            with pytest.raises(PageError, match="names a file"):
                client._locate(Request(link))
