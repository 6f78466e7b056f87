"""Byte-exact syncs from third-party MCP servers, over both transports and in both eras."""

import hashlib
import json
import os
import pty
import random
import shlex
import shutil
import subprocess
import tomllib
from pathlib import Path

import pytest

SERVERS = Path(__file__).parent / "servers"
LEGACY = ("--protocol", "2025-11-25")


def skill_md(name):
    return f"---\nname: {name}\ndescription: The {name} skill.\n---\n# Steps\n".encode()


SKILLS = {
    "awkward": {
        "SKILL.md": skill_md("awkward"),
        "assets/x.bin": b"\xff\xfe\x00\x80",
        "assets/empty.txt": b"",
        "references/café (1).md": "naïve\n".encode(),
        "references/100% + more&=.md": b"odd\n",
        "references/a%20b.md": b"not a space\n",
        "scripts/go.sh": b"#!/bin/sh\necho go\n",
    },
    "large": {
        "SKILL.md": skill_md("large"),
        "assets/model.bin": random.Random(1).randbytes(13 << 20),
    },
    "windows": {
        "SKILL.md": skill_md("windows").replace(b"\n", b"\r\n"),
        "notes.txt": b"\xef\xbb\xbfone\r\ntwo\r\n",
    },
}


def write(root, files):
    for path, data in files.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(data)


def read(root):
    paths = (path for path in root.rglob("*") if path.is_file())
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}


def hashes(files):
    return {path: hashlib.sha256(data).hexdigest() for path, data in files.items()}


def digest(files):
    lines = (f"{sha}  {path}\n" for path, sha in sorted(hashes(files).items()))
    return "sha256:" + hashlib.sha256("".join(lines).encode()).hexdigest()


def pins(project):
    lock = tomllib.loads((project / "skilter.lock").read_text())
    return {pin["name"]: pin for pin in lock["synced"].values()}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    folder = tmp_path_factory.mktemp("served")
    for name, files in SKILLS.items():
        write(folder / name, files)
    return folder


@pytest.fixture
def remote(listen):
    def remote(kind, folder, transport="stdio"):
        if kind == "typescript":
            command = ["node", SERVERS / "typescript_server.mjs", folder]
        else:
            command = ["python", SERVERS / "python_servers.py", kind, folder]
        if transport == "stdio":
            return "stdio:" + shlex.join(map(str, command))
        return f"http://127.0.0.1:{listen(*command, '{port}')}/mcp"

    return remote


@pytest.mark.parametrize("transport", ["stdio", "http"])
@pytest.mark.parametrize("era", [(), LEGACY], ids=["modern", "legacy"])
@pytest.mark.parametrize(
    "kind",
    ["sdk", "typescript", "fastmcp_new", "fastmcp_old", "tiny_static", "tiny_dynamic"],
)
def test_sync_is_byte_exact(skilter, project, remote, served, kind, era, transport):
    dynamic = kind == "tiny_dynamic"
    flags = (*era, "--allow-dynamic") if dynamic else era
    address = remote(kind, served, transport)

    skilter("sync", address, "--all", "--into", "skills", "--yes", *flags)

    pinned = pins(project)
    assert pinned.keys() == SKILLS.keys()
    for name, files in SKILLS.items():
        assert hashes(read(project / "skills" / name)) == hashes(files)
        assert pinned[name]["digest"] == digest(files)
        assert pinned[name]["id"] == f"skill://{name}/SKILL.md"
        assert pinned[name].get("dynamic", False) == dynamic
    skilter("verify")


@pytest.mark.parametrize("kind", ["sdk", "typescript"])
def test_prefixed_and_nested_skills(skilter, project, remote, tmp_path, kind):
    inner = {"SKILL.md": skill_md("inner")}
    outer = {"SKILL.md": skill_md("outer"), "inner/SKILL.md": skill_md("inner")}
    write(tmp_path / "served/acme/outer", outer)
    address = remote(kind, tmp_path / "served", "http")

    skilter("sync", address, "--all")
    skilter("sync", address, "inner", "--into", "skills", "--yes")

    [label] = (project / ".skilter/remote").iterdir()
    assert read(label / "acme/outer") == outer
    assert read(project / "skills/inner") == inner
    skilter("sync", "--check")


def test_a_dynamic_skill_is_declined_then_pinned(skilter, project, remote, tmp_path):
    source = tmp_path / "served/live"
    write(source, {"SKILL.md": skill_md("live")})
    address = remote("tiny_dynamic", source.parent, "http")

    assert "--allow-dynamic" in skilter("sync", address, "live", code=1).stderr
    skilter("sync", address, "live", "--allow-dynamic")
    skilter("sync", "--check")

    changed = {"SKILL.md": skill_md("live") + b"Now green.\n"}
    write(source, changed)
    skilter("sync", "--check", code=1)
    skilter("sync", "--update")
    assert pins(project)["live"]["digest"] == digest(changed)


@pytest.mark.parametrize(
    ("kind", "era"), [("sdk", ()), ("fastmcp_old", ()), ("tiny_static", LEGACY)]
)
def test_a_skill_confirmed_gone_is_pruned(
    skilter, project, remote, tmp_path, kind, era
):
    for name in ("gone", "kept"):
        write(tmp_path / "served" / name, {"SKILL.md": skill_md(name)})
    skilter("sync", remote(kind, tmp_path / "served"), "--all", *era)

    shutil.rmtree(tmp_path / "served/gone")
    skilter("sync", "--prune", *era)

    assert pins(project).keys() == {"kept"}
    assert [path.name for path in project.glob(".skilter/remote/*/*")] == ["kept"]


def test_consent_and_approval_are_asked_on_a_terminal(env, project, remote, tmp_path):
    write(tmp_path / "served/demo", {"SKILL.md": skill_md("demo")})
    address = json.dumps(remote("typescript", tmp_path / "served"))
    (project / "skilter.toml").write_text(f"[remotes.team]\nurl = {address}\n")

    def answer(lines):
        keyboard, terminal = pty.openpty()
        os.write(keyboard, lines)
        command = [os.environ["SKILTER"], "sync", "team", "demo", "--into", "skills"]
        streams = {"stdin": terminal, "stdout": terminal, "stderr": terminal}
        code = subprocess.call(command, cwd=project, env=env, timeout=60, **streams)
        os.close(terminal)
        os.close(keyboard)
        return code, (project / "skills/demo").exists()

    assert answer(b"n\n") == (2, False)
    assert answer(b"y\nn\n") == (1, False)
    assert answer(b"y\n") == (0, True)
