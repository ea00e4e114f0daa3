"""A real IMAP server, Dovecot, on loopback. Any user name has a mailbox."""

import grp
import imaplib
import os
import pwd
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path

import pytest

from tests.fakes.base import free_port

PROGRAM = shutil.which("dovecot", path=f"{os.environ.get('PATH', '')}:/usr/sbin")
PASSWORD = "app-password"
ODD_PASSWORDS = {"quoter": 'p@ss "word\\', "minsu": "비밀번호"}

_CONFIG = """
base_dir = {home}/run
state_dir = {home}/state
log_path = {home}/log
listen = 127.0.0.1
protocols = imap
default_internal_user = {user}
default_internal_group = {group}
default_login_user = {user}
mail_fsync = never
auth_failure_delay = 0
passdb {{
  driver = passwd-file
  args = {home}/passwords
}}
passdb {{
  driver = static
  args = password={password}
}}
service anvil {{
  chroot =
  unix_listener anvil-auth-penalty {{
    mode = 0
  }}
}}
service imap {{
  service_count = 0
  process_limit = 50
}}
service imap-login {{
  chroot =
  service_count = 0
  inet_listener imap {{
    port = {port}
  }}
  inet_listener imaps {{
    port = {tls_port}
  }}
}}
"""
_MODERN = """
ssl = yes
ssl_cert = <{home}/server.pem
ssl_key = <{home}/server.pem
mail_location = maildir:{home}/mail/%u
namespace inbox {{
  inbox = yes
  mailbox "내가 보낸 것" {{
    special_use = \\Sent
    auto = create
  }}
  mailbox Everything {{
    special_use = \\All
  }}
  mailbox Bin {{
    special_use = \\Trash
    auto = create
  }}
}}
"""
_BARE = """
ssl = no
imap_capability = IMAP4rev1
mail_location = mbox:{home}/mail/%u
"""


class Dovecot:
    def __init__(self, certificate=None):
        """Without a certificate it is bare: no TLS, MOVE, SORT, UIDPLUS, or folder but INBOX."""
        self.certificate = certificate
        self.port, self.tls_port = free_port(), free_port()

    @contextmanager
    def serving(self):
        if PROGRAM is None:
            pytest.skip("Dovecot isn't installed (Debian's dovecot-imapd)")
        # Dovecot won't keep mail as root, and its sockets need a short path.
        self._owner = pwd.getpwuid(os.getuid()) if os.getuid() else pwd.getpwnam("nobody")
        ids = {"user": self._owner.pw_uid, "group": self._owner.pw_gid, "extra_groups": []}
        with tempfile.TemporaryDirectory(prefix="imap") as folder:
            self.home = Path(folder)
            command = [PROGRAM, "-F", "-c", self._configure()]
            process = subprocess.Popen(command, **({} if os.getuid() else ids))
            try:
                self._await_start(process)
                yield self
            finally:
                process.terminate()
                process.wait()

    @contextmanager
    def client(self, user):
        """Another mail program of theirs."""
        with imaplib.IMAP4("127.0.0.1", self.port, timeout=30) as client:
            client.sock.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            client.login(user, PASSWORD)
            yield client

    def write(self, name, content):
        path = self.home / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content)
        for each in (path, *path.parents):
            if each.is_relative_to(self.home):
                os.chown(each, self._owner.pw_uid, self._owner.pw_gid)
        return path

    def _configure(self):
        odd = "".join(f"{user}:{{PLAIN}}{password}\n" for user, password in ODD_PASSWORDS.items())
        self.write("passwords", odd.encode())
        if self.certificate:
            self.write("server.pem", self.certificate.private_key_and_cert_chain_pem.bytes())
        config = (_CONFIG + (_MODERN if self.certificate else _BARE)).format(
            home=self.home,
            user=self._owner.pw_name,
            group=grp.getgrgid(self._owner.pw_gid).gr_name,
            password=PASSWORD,
            port=self.port,
            tls_port=self.tls_port if self.certificate else 0,
        )
        return self.write("dovecot.conf", config.encode())

    def _await_start(self, process):
        deadline = time.monotonic() + 30
        while process.poll() is None and time.monotonic() < deadline:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", self.port)) == 0:
                    return
            time.sleep(0.02)
        raise RuntimeError("Dovecot didn't start. Its reason is on standard error.")
