"""A real Cyrus on loopback: CalDAV that delivers invitations and answers, and gives free time."""

import grp
import imaplib
import os
import pwd
import shutil
import subprocess
import tempfile
import time
from contextlib import contextmanager, suppress
from pathlib import Path

import pytest

from integrations.accounts.login import Login
from tests.fakes.base import free_port

PROGRAMS = Path("/usr/lib/cyrus/bin")
_IMAPD = Path(__file__).parents[2] / ".ci/cyrus/usr/lib/cyrus/bin/imapd"
_PASSWORD = "calendar-secret"
_SERVER = """
configdirectory: {home}/conf
defaultpartition: default
partition-default: {home}/spool
sievedir: {home}/sieve
temp_path: {home}/tmp
cyrus_user: {user}
cyrus_group: {group}
servername: team.test
defaultdomain: team.test
allowplaintext: yes
sasl_mech_list: PLAIN
sasl_pwcheck_method: auxprop
sasl_auxprop_plugin: sasldb
sasl_sasldb_path: {home}/passwords
httpmodules: caldav
caldav_allowscheduling: on
calendar_user_address_set: team.test
smtp_backend: host
smtp_host: 127.0.0.1:{smtp}
autocreate_quota: 0
"""
_SERVICES = """
START {{
  recover cmd="{programs}/ctl_cyrusdb -C {home}/server.conf -r"
}}
SERVICES {{
  imap cmd="{home}/imapd -C {home}/server.conf" listen="127.0.0.1:{imap}" proto="tcp4"
  http cmd="{programs}/httpd -C {home}/server.conf" listen="127.0.0.1:{http}" proto="tcp4"
}}
"""


class Cyrus:
    def __init__(self, *users):
        self.users = users
        self._ports = {name: free_port() for name in ("imap", "http", "smtp")}

    def login(self, user):
        """By the server's bare address."""
        url, address = f"http://127.0.0.1:{self._ports['http']}", f"{user}@team.test"
        return Login(kind="caldav", address=address, url=url, username=user, password=_PASSWORD)

    @contextmanager
    def serving(self):
        if not ((PROGRAMS / "httpd").exists() and _IMAPD.exists()):
            pytest.skip("Cyrus isn't installed (.ci/run installs it)")
        owner = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")
        ids = (
            {} if os.getuid() else {"user": owner.pw_uid, "group": owner.pw_gid, "extra_groups": []}
        )
        with tempfile.TemporaryDirectory(prefix="cyrus", ignore_cleanup_errors=True) as folder:
            self._configure(home := Path(folder), owner)
            files = "-C", home / "server.conf", "-M", home / "services.conf", "-p", home / "pid"
            process = subprocess.Popen(
                [PROGRAMS / "master", *files, "-D"], stderr=subprocess.DEVNULL, **ids
            )
            try:
                for user in self.users:
                    self._sign_in(user, process)
                yield self
            finally:
                process.terminate()
                process.wait()

    def _configure(self, home, owner):
        for name in ("conf/db", "conf/socket", "conf/proc", "conf/lock", "spool", "sieve", "tmp"):
            (home / name).mkdir(parents=True)
        shutil.copy(_IMAPD, home)  # where its user can read it
        names = {"user": owner.pw_name, "group": grp.getgrgid(owner.pw_gid).gr_name}
        values = {"home": home, "programs": PROGRAMS, **names, **self._ports}
        (home / "server.conf").write_text(_SERVER.format(**values))
        (home / "services.conf").write_text(_SERVICES.format(**values))
        for user in self.users:
            adding = [
                "/usr/sbin/saslpasswd2",
                "-pc",
                "-f",
                home / "passwords",
                "-u",
                "team.test",
                user,
            ]
            subprocess.run(adding, input=_PASSWORD.encode(), check=True)
        for each in (home, *home.rglob("*")):
            os.chown(each, owner.pw_uid, owner.pw_gid)

    def _sign_in(self, user, process):
        """A user exists for CalDAV only after a first sign-in by IMAP."""
        deadline = time.monotonic() + 30
        while process.poll() is None and time.monotonic() < deadline:
            with (
                suppress(ConnectionRefusedError),
                imaplib.IMAP4("127.0.0.1", self._ports["imap"], 30) as client,
            ):
                return client.login(user, _PASSWORD)
            time.sleep(0.05)
        raise RuntimeError("Cyrus didn't start.")
