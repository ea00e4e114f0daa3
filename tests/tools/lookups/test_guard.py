"""Addresses are only classified here. Every request goes to a server that the test started."""

from dataclasses import replace
from ipaddress import ip_network

import pytest
from aiohttp import web

from integrations.failures import Failure
from integrations.http.guard import Guard, NotPublic
from integrations.lookup.pages import Pages


def answering(*answers):
    """A resolver that gives each list of addresses in turn."""
    left = list(answers)

    async def resolve(host):
        return left.pop(0)

    return resolve


@pytest.fixture
async def inside(site):
    """A second server of the test's, on the site's port at an address that the guard refuses."""
    requests = []

    async def answer(request):
        requests.append(request)
        return web.Response(text="internal")

    runner, port = web.ServerRunner(web.Server(answer)), int(site.url.rpartition(":")[2])
    await runner.setup()
    try:
        await web.TCPSite(runner, "127.0.0.2", port).start()
    except OSError:
        pytest.skip("this system has only one loopback address")
    yield f"http://127.0.0.2:{port}"
    await runner.cleanup()
    assert not requests


@pytest.mark.parametrize(
    "address",
    [
        *("127.0.0.1", "0.0.0.0", "10.1.2.3", "172.16.0.1", "192.168.1.1", "100.64.0.1"),  # noqa: S104
        *("169.254.1.1", "168.63.129.16", "192.0.0.100", "198.18.0.1", "224.0.0.1", "240.0.0.1"),
        *("::", "::1", "fe80::1", "fe80::1%eth0", "fd00::1", "fec0::1", "ff02::1", "::10.0.0.1"),
        *("::ffff:10.0.0.1", "64:ff9b::10.0.0.1", "64:ff9b:1::1", "2002:a00:1::", "2001::1"),
    ],
)
async def test_an_address_that_is_not_public_is_refused_however_it_is_reached(address):
    guard = Guard(resolve=answering([address], ["93.184.216.34", address]))
    for host in (address, "alone.test", "among-public-ones.test"):
        with pytest.raises(NotPublic):
            await guard.addresses(host)


@pytest.mark.parametrize("address", ["93.184.216.34", "2606:2800:220:1::1", "64:ff9b::5db8:d822"])
async def test_a_public_address_is_admitted(address):
    assert await Guard(resolve=answering([address])).addresses("site.test") == [address]


async def test_an_opened_network_admits_only_itself():
    guard = Guard((ip_network("10.1.0.0/16"),), answering(["10.1.2.3"], ["10.2.0.1"]))
    assert await guard.addresses("mail.test") == ["10.1.2.3"]
    with pytest.raises(NotPublic):
        await guard.addresses("other.test")


async def test_an_unknown_name_says_so(site):
    with pytest.raises(Failure, match=r"can't find a server called typo\.test"):
        await site.guard.addresses("typo.test")


async def test_the_operators_opened_networks_do_not_open_read_url(set_up, site):
    call = await set_up(NODBOT_ALLOWED_NETWORKS="127.0.0.0/8")
    site.put("/", "internal")
    assert "not a public address" in await call.error("read_url", url=site.numeric_url)
    assert not site.requests


async def test_each_redirect_is_checked(call, site, inside):
    first = site.put("/a", status=302, Location=site.put("/b", status=307, Location=inside))
    assert "127.0.0.2 is not a public address" in await call.error("read_url", url=first)
    assert len(site.requests) == 2


async def test_a_name_that_changes_its_address_is_caught_at_the_connection(http, site, inside):
    guard = replace(site.guard, resolve=answering(["127.0.0.1"], ["127.0.0.2"]))
    with pytest.raises(NotPublic):
        await Pages(http, guard).read(site.put("/", "public"))


async def test_a_proxy_is_not_used_since_it_would_hide_the_address(call, site, inside, monkeypatch):
    monkeypatch.setenv("http_proxy", inside)
    assert (await call.result("read_url", url=site.put("/", "public")))["text"] == "public"
