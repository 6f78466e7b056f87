"""Ways to time a command or a server."""

import json
import os
import re
import shlex
import socket
import subprocess
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import chain
from pathlib import Path
from statistics import median

SKILTER = os.environ["SKILTER"]


def shell(script: str, cwd: Path) -> str:
    done = subprocess.run(script, shell=True, cwd=cwd, check=True, capture_output=True)
    return done.stdout.decode()


def samples(command: str, cwd: Path, prepare: str, runs: int) -> list[float]:
    """Milliseconds of warm runs. Exit code 1 is an answer; anything above it is a failure."""
    with tempfile.NamedTemporaryFile() as report:
        options = ["-N", "-i", "--output=pipe", "-w1", f"-r{runs}"]
        if prepare:
            options += ["--prepare", f"sh -c {shlex.quote(prepare)}"]
        options += ["--export-json", report.name]
        shell(shlex.join(["hyperfine", *options, command]), cwd)
        (result,) = json.load(report)["results"]
    if not set(result["exit_codes"]) <= {0, 1}:
        raise SystemExit(f"`{command}` failed in {cwd}")
    return [seconds * 1000 for seconds in result["times"]]


def millis(cwd: Path, *commands: str, prepare: str = "", runs: int = 2) -> list[float]:
    """Each command's median. They take turns, so that a busy spell slows them alike."""
    rounds = [[samples(one, cwd, prepare, runs) for one in commands] for _ in range(5)]
    return [median(chain(*times)) for times in zip(*rounds, strict=True)]


def peak_mib(command: str, cwd: Path) -> float:
    output = shell(f"env time -f %M {command} 2>&1 >/dev/null | tail -n 1", cwd)
    return int(output) / 1024


@contextmanager
def server(command: str, cwd: Path) -> Iterator[tuple[str, int]]:
    """Starts `command` with a free loopback port for PORT, and yields its URL and pid."""
    with socket.create_server(("127.0.0.1", 0)) as probe:
        port = probe.getsockname()[1]
    words = shlex.split(command.replace("PORT", str(port)))
    quiet = subprocess.DEVNULL
    with subprocess.Popen(words, cwd=cwd, stdout=quiet, stderr=quiet) as process:
        try:
            while process.poll() is None:
                with socket.socket() as client:
                    if client.connect_ex(("127.0.0.1", port)) == 0:
                        break
                time.sleep(0.01)
            else:
                raise SystemExit(f"`{command}` did not start")
            yield f"http://127.0.0.1:{port}", process.pid
        finally:
            process.terminate()


def open_session(url: str, options: list[str], version: str) -> str:
    """The handshake of the earlier revisions, and the header that it gives."""
    client = {"name": "benchmark", "version": "1"}
    params = {"protocolVersion": version, "capabilities": {}, "clientInfo": client}
    call = {"jsonrpc": "2.0", "id": 0, "method": "initialize", "params": params}
    reply = shell(
        shlex.join(["curl", "-si", *options, "-d", json.dumps(call), url]), Path()
    )
    return re.findall(r"mcp-session-id: \S+", reply)[0]


def request_rate(url: str, method: str, uri: str = "", legacy: bool = False) -> float:
    """Requests a second over eight connections, once one has been seen to succeed."""
    version = "2025-11-25" if legacy else "2026-07-28"
    meta = {"protocolVersion": version, "clientCapabilities": {}}
    meta = {f"io.modelcontextprotocol/{key}": value for key, value in meta.items()}
    params = ({"uri": uri} if uri else {}) | ({} if legacy else {"_meta": meta})
    body = json.dumps({"jsonrpc": "2.0", "id": 1, "method": method, "params": params})
    headers = [
        "Content-Type: application/json",
        "Accept: application/json, text/event-stream",
        f"MCP-Protocol-Version: {version}",
        f"Mcp-Method: {method}",
        *([f"Mcp-Name: {uri}"] if uri else []),
    ]
    options = [word for header in headers for word in ("-H", header)]
    if legacy:
        options += ["-H", open_session(url, options, version)]
    reply = shell(shlex.join(["curl", "-s", *options, "-d", body, url]), Path())
    if '"result"' not in reply:
        raise SystemExit(f"{method} failed at {url}: {reply}")
    with tempfile.NamedTemporaryFile("w") as script:
        # A session tells its requests apart by their ids.
        head, tail = body.split('"id": 1')
        numbered = f'[[{head}"id": ]] .. n .. [[{tail}]]'
        script.write(
            f'n = 1 request = function() n = n + 1 return wrk.format("POST", nil, nil, {numbered}) end'
        )
        script.flush()
        load = ["wrk", "-t1", "-c8", "-d1s", "-s", script.name, *options, url]
        report = shell(shlex.join(load), Path())
    if "Non-2xx" in report:
        raise SystemExit(report)
    return float(re.findall(r"Requests/sec: +([\d.]+)", report)[0])


def keystroke_millis(file: Path) -> float:
    """The median time from an edit reaching the language server to its findings."""
    pipe = subprocess.PIPE
    with subprocess.Popen([SKILTER, "lsp"], stdin=pipe, stdout=pipe) as lsp:

        def ask(method: str, params: dict, expect: str, **extra: int) -> None:
            body = json.dumps(
                {"jsonrpc": "2.0", "method": method, "params": params} | extra
            )
            lsp.stdin.write(f"Content-Length: {len(body)}\r\n\r\n{body}".encode())
            lsp.stdin.flush()
            while expect:
                length = int(lsp.stdout.readline().split(b":")[1])
                if expect.encode() in lsp.stdout.read(length + 2):
                    return

        text, document = file.read_text(), {"uri": file.as_uri(), "version": 1}
        opened = document | {"languageId": "markdown", "text": text}
        ask("initialize", {"capabilities": {}}, "capabilities", id=1)
        ask("initialized", {}, "")
        ask("textDocument/didOpen", {"textDocument": opened}, "publishDiagnostics")
        times = []
        for number in range(101):
            edit = [{"text": f"{text}[a](references/gone-{number}.md)\n"}]
            params = {"textDocument": document, "contentChanges": edit}
            start = time.perf_counter()
            ask("textDocument/didChange", params, f"gone-{number}.md")
            times.append(time.perf_counter() - start)
        lsp.kill()
    return median(times) * 1000
