import shutil

import pytest
import trustme

from tests.fakes.dovecot import Dovecot
from tests.integrations.mail import services


@pytest.fixture(scope="session")
def authority():
    return trustme.CA()


@pytest.fixture(scope="session")
def certificate(authority):
    return authority.issue_cert("127.0.0.1", "mail.team.test")


@pytest.fixture
def trusted(authority, tmp_path, monkeypatch):
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    monkeypatch.setenv("SSL_CERT_FILE", str(tmp_path / "ca.pem"))


@pytest.fixture(scope="session")
def dovecot(certificate):
    with Dovecot(certificate).serving() as server:
        yield server


@pytest.fixture
def offline(tmp_path, empty_store):
    """Settings with no model and no team server."""
    (tmp_path / "home").mkdir()
    shutil.copy(empty_store, tmp_path / "home")
    home = {"NODBOT_HOME": str(tmp_path / "home"), "NODBOT_TZ": "Asia/Seoul"}
    return home | {"NODBOT_ALLOWED_NETWORKS": "127.0.0.1/32", "NODBOT_SECRET_KEY": "k" * 32}


@pytest.fixture(params=["built-in", "imap", "bare imap", "google", "microsoft"])
async def service(request, offline, clock, trusted):
    if request.param == "built-in":
        serving = services.builtin(offline, clock)
    elif "imap" in request.param:
        server = request.getfixturevalue(request.param.replace("imap", "dovecot").replace(" ", "_"))
        serving = services.imap(offline, clock, server)
    else:
        serving = services.hosted(offline, clock, request.param)
    async with serving as service:
        yield service


@pytest.fixture
async def builtin(offline, clock):
    async with services.builtin(offline, clock) as service:
        yield service
