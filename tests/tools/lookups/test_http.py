import asyncio
import gzip
import ssl

import pytest
import trustme

from integrations.failures import Failure
from integrations.http.client import Interrupted


async def test_a_lookup_is_kept_for_a_minute_and_a_failure_not_at_all(http, site, clock):
    async def body(**query):
        return (await http.look_up("Site", "GET", site.numeric_url, params=query)).body

    site.put("/", "down", status=503)
    await body()
    site.put("/", "first")
    assert await body() == b"first"
    site.put("/", "second")
    assert (await body(), await body(other=1)) == (b"first", b"second")
    clock.advance(seconds=61)
    assert await body() == b"second"


async def test_the_size_cap_counts_unpacked_bytes(http, site):
    site.put("/", gzip.compress(bytes(3_000_000)), **{"Content-Encoding": "gzip"})
    with pytest.raises(Failure, match="larger than 2 MB"):
        await http.request("Site", "GET", site.numeric_url)


async def test_one_persons_cookie_is_never_sent_for_another(http, site):
    url = site.put("/", "hello", **{"Set-Cookie": "session=ana"})
    for _ in range(2):
        await http.request("Site", "GET", url, guard=site.guard)
    assert "Cookie" not in site.requests[1].headers


@pytest.mark.parametrize("stalls", [True, False])
async def test_a_request_that_may_have_arrived_is_interrupted(http, caplog, stalls):
    async def half_answer(reader, writer):
        await reader.readuntil(b"\r\n\r\n")
        writer.write(b"HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf")
        if stalls:
            await reader.read()
        writer.close()

    async with await asyncio.start_server(half_answer, "127.0.0.1") as server:
        url = f"http://127.0.0.1:{server.sockets[0].getsockname()[1]}/?key=secret"
        with pytest.raises(Interrupted):
            await http.request("Site", "POST", url, seconds=1 if stalls else 10)
    assert "secret" not in caplog.text


async def test_an_unverified_certificate_is_refused_before_anything_is_sent(http):
    tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    trustme.CA().issue_cert("127.0.0.1").configure_cert(tls)
    async with await asyncio.start_server(lambda *_: None, "127.0.0.1", ssl=tls) as server:
        url = f"https://127.0.0.1:{server.sockets[0].getsockname()[1]}"
        with pytest.raises(Failure, match="certificate") as raised:
            await http.request("Site", "POST", url)
    assert not isinstance(raised.value, Interrupted)
