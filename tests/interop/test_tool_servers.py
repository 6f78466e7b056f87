"""`catalog`, `push` and `serve` against a server that has tools but not the Skills extension."""

import os
import shlex
import sys
from pathlib import Path

import pytest

SERVER = Path(__file__).parent / "servers" / "skill_tools.py"


@pytest.fixture
def hosted(project):
    (project / "hosted").mkdir()
    return project / "hosted"


def remote(form):
    return "stdio:" + shlex.join([sys.executable, str(SERVER), "hosted", form])


def write_skill(folder, body="Steps.\n", fields=""):
    folder.mkdir(parents=True, exist_ok=True)
    text = f"---\nname: {folder.name}\ndescription: Sorts mail.\n{fields}---\n{body}"
    (folder / "SKILL.md").write_text(text)
    return folder


def test_catalog_needs_only_the_two_tools(skilter, project, hosted):
    write_skill(hosted / "demo")
    inject = ["catalog", remote("none"), "--inject", "AGENTS.md"]
    assert "one folder was passed over" in skilter(*inject).stderr
    written = (project / "AGENTS.md").read_text()
    assert (
        '<skill name="demo" path="hosted/demo/SKILL.md">Sorts mail.</skill>' in written
    )
    assert "passed over" not in written

    (hosted / "garbled").touch()
    skilter(*inject, code=2)
    assert (project / "AGENTS.md").read_text() == written


@pytest.mark.parametrize("form", ["fields", "files"])
def test_push_creates_skips_and_updates(skilter, project, hosted, form):
    for body in ["One.\n", "One.\n", "Two.\n"]:
        write_skill(project / "ours" / "demo", body)
        skilter("push", remote(form), "ours")
        assert (hosted / "demo" / "SKILL.md").read_text().endswith(body)
    assert (hosted / "writes").read_text() == "demo\ndemo\n"


def test_push_refuses_to_drop_a_file_or_a_field(skilter, project, hosted):
    ours = project / "ours"
    (write_skill(ours / "text") / "notes.md").write_text("Notes.\n")
    (write_skill(ours / "binary") / "logo.bin").write_bytes(b"\0\xff")
    write_skill(ours / "licensed", fields="license: MIT\n")

    said = skilter("push", remote("fields"), "ours", code=1).stderr
    assert all(part in said for part in ["notes.md", "logo.bin", "`license`"])
    assert not list(hosted.iterdir())

    assert "logo.bin" in skilter("push", remote("files"), "ours", code=1).stderr
    assert sorted((hosted / "writes").read_text().split()) == ["licensed", "text"]
    assert (hosted / "text" / "notes.md").read_text() == "Notes.\n"


def test_the_gateway_gives_it_the_extension(skilter, project, hosted):
    write_skill(hosted / "demo")
    gateway = "stdio:" + shlex.join([os.environ["SKILTER"], "serve", remote("none")])
    skilter("sync", gateway, "demo", "--into", "back", "--yes")
    assert (project / "back" / "demo" / "SKILL.md").read_text().endswith("Steps.\n")
