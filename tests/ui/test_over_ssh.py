"""Copying through a real OpenSSH server, started here on loopback."""

import base64
import getpass
import os
import select
import shlex
import socket
import subprocess
from pathlib import Path

import pytest

from tests.helpers.terminal import COMMAND, eventually

REPORT = b"/apm-5-check-reports api-agent"


@pytest.fixture
def ssh(needs, tmp_path):
    sshd, client = needs("sshd"), needs("ssh")
    for name in ("host", "user"):
        subprocess.run(["ssh-keygen", "-q", "-t", "ed25519", "-N", "", "-f", tmp_path / name], check=True)
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
    if os.geteuid() == 0:
        Path("/run/sshd").mkdir(exist_ok=True)  # sshd run as root insists on it
    options = [
        f"ListenAddress=127.0.0.1:{port}",
        f"AuthorizedKeysFile={tmp_path}/user.pub",
        "StrictModes=no",
        "PidFile=none",
        "PasswordAuthentication=no",
    ]
    arguments = [sshd, "-D", "-e", "-f", os.devnull, "-h", tmp_path / "host", *(f"-o{option}" for option in options)]
    with subprocess.Popen(arguments, stderr=subprocess.PIPE) as server:
        try:
            assert any(b"Server listening" in line for line in server.stderr)
            trust = [
                "-oStrictHostKeyChecking=no",
                f"-oUserKnownHostsFile={tmp_path}/known",
                "-oIdentitiesOnly=yes",
                "-oBatchMode=yes",
            ]
            yield [
                client,
                "-tt",
                "-F",
                os.devnull,
                "-i",
                tmp_path / "user",
                "-p",
                str(port),
                *trust,
                f"{getpass.getuser()}@127.0.0.1",
            ]
        finally:
            server.terminate()


@pytest.mark.parametrize("in_tmux", [False, True])
def test_copied_text_reaches_the_clients_terminal(ssh, apm, request, in_tmux):
    apm.finish("1.2")
    private = [f"{name}={os.environ[name]}" for name in ("XDG_STATE_HOME", "XDG_CONFIG_HOME", "PATH")]
    command = f"{COMMAND} {shlex.quote(str(apm.root))}"
    if in_tmux:
        tmux = request.getfixturevalue("tmux")
        command = shlex.join(["tmux", "-u", "-S", tmux.socket, "new-session", command])
    remote = f"stty cols 100 rows 30; exec {shlex.join(['env', 'TERM=xterm-256color', *private])} {command}"
    received = bytearray()
    with subprocess.Popen([*ssh, remote], stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) as client:

        def has_received(text):
            while select.select([client.stdout], [], [], 0)[0] and (data := client.stdout.read(65536)):
                received.extend(data)
            return text in received

        try:
            eventually(lambda: has_received(b"check-reports"), lambda: received[-2000:])
            client.stdin.write(b"c")
            eventually(lambda: has_received(b";" + base64.b64encode(REPORT)), lambda: received[-2000:])
            assert b"\x1b]52;" in received
            assert not in_tmux or tmux("show-buffer") == REPORT.decode()
        finally:
            client.terminate()
