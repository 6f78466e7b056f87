"""Fixtures shared by the interop tests, which `tests/interop/run` starts."""

import os
import signal
import socket
import subprocess
import time
from pathlib import Path

import pytest

QUIET_PEERS = {
    "DISABLE_TELEMETRY": "1",
    "DO_NOT_TRACK": "1",
    "FASTMCP_CHECK_FOR_UPDATES": "off",
    "FASTMCP_SHOW_SERVER_BANNER": "false",
    "NO_COLOR": "1",
}
CREDENTIAL_PREFIXES = ("ANTHROPIC_", "OPENAI_", "HASMCP_", "SKILTER_TOKEN", "DOCKER_")


@pytest.fixture
def env(tmp_path):
    """An environment with a home of its own and none of the user's credentials."""
    home = tmp_path / "home"
    home.mkdir()
    inherited = {
        name: value
        for name, value in os.environ.items()
        if not name.startswith((*CREDENTIAL_PREFIXES, "XDG_"))
    }
    return inherited | QUIET_PEERS | {"HOME": str(home)}


@pytest.fixture
def project(tmp_path):
    """An empty project, which is the working folder of `run` and `skilter`."""
    root = tmp_path / "project"
    root.mkdir()
    (root / "skilter.toml").touch()
    return root


@pytest.fixture
def run(env, project):
    """Runs a program to its end and asserts its exit code, unless `code` is None."""

    def run(*command, code=0, cwd=project, extra_env=None, timeout=120):
        done = subprocess.run(
            [str(word) for word in command],
            cwd=cwd,
            env=env | (extra_env or {}),
            stdin=subprocess.DEVNULL,
            capture_output=True,
            text=True,
            timeout=timeout,
            check=False,
        )
        assert code in (None, done.returncode), done.stdout + done.stderr
        return done

    return run


@pytest.fixture
def skilter(run):
    """Like `run`, for the binary under test."""
    return lambda *args, **options: run(os.environ["SKILTER"], *args, **options)


@pytest.fixture
def listen(env, project, tmp_path):
    """Starts a server that lasts as long as the test, and returns its loopback port.

    `{port}` in the command and in `extra_env` stands for a free port.
    """
    servers = []

    def listen(*command, extra_env=None):
        with socket.create_server(("127.0.0.1", 0)) as probe:
            port = probe.getsockname()[1]

        def fill(text):
            return str(text).replace("{port}", str(port))

        log = tmp_path / f"server-{port}.log"
        with log.open("w") as output:
            server = subprocess.Popen(
                [fill(word) for word in command],
                cwd=project,
                env=env | {k: fill(v) for k, v in (extra_env or {}).items()},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        servers.append(server)
        deadline = time.monotonic() + 60
        while server.poll() is None and time.monotonic() < deadline:
            with socket.socket() as client:
                if client.connect_ex(("127.0.0.1", port)) == 0:
                    return port
            time.sleep(0.05)
        pytest.fail(f"{command} did not listen:\n{log.read_text()}")

    yield listen
    for server in servers:
        if server.poll() is None:
            os.killpg(server.pid, signal.SIGKILL)
        server.wait()


@pytest.fixture(scope="session")
def node_modules():
    """Where the npm peers are. Link it beside a script for its imports to resolve."""
    return Path(os.environ["SKILTER_PEERS"]) / "npm" / "node_modules"
