"""A real registry takes a push that oras pulls, and the `skills` CLI installs from a site."""

import base64
import json
import shutil
import sys
import tarfile

import pytest

PASSWORD = "correct-horse"
HTPASSWD = "ci:$2b$04$1pkBGOF2wSNyVc/QQ.k73Oyx7lMaqYER9vzCH8fM8K/xqRTyC1rYu\n"
LONG_PATH = "references/" + "/".join(["a-folder-with-a-long-name"] * 5) + "/notes.md"


def skill_md(name, version):
    return (
        f"---\nname: {name}\ndescription: Sorts mail. Use for an inbox.\n"
        f"metadata:\n  version: '{version}'\n---\nSort it.\n"
    ).encode()


def tree(root):
    found = (path for path in root.rglob("*") if path.is_file())
    return {path.relative_to(root).as_posix(): path.read_bytes() for path in found}


@pytest.fixture
def skills(project):
    root = project / "skills"
    for path, content in {
        "mail/SKILL.md": skill_md("mail", "1.0.0"),
        "mail/assets/x.bin": b"\xff\xfe\x00\x80",
        "mail/scripts/go.sh": b"#!/bin/sh\n",
        f"mail/{LONG_PATH}": "Crème\r\n".encode(),
        "post/SKILL.md": skill_md("post", "1.0.0"),
    }.items():
        (root / path).parent.mkdir(parents=True, exist_ok=True)
        (root / path).write_bytes(content)
    (root / "mail/scripts/go.sh").chmod(0o755)
    return root


@pytest.fixture
def registry(listen, tmp_path):
    def registry(with_password=False):
        config = {
            "version": "0.1",
            "storage": {"filesystem": {"rootdirectory": str(tmp_path / "registry")}},
            "http": {"addr": "127.0.0.1:0"},
        }
        if with_password:
            (tmp_path / "htpasswd").write_text(HTPASSWD)
            htpasswd = {"realm": "test", "path": str(tmp_path / "htpasswd")}
            config["auth"] = {"htpasswd": htpasswd}
        (tmp_path / "registry.yml").write_text(json.dumps(config))
        address = {"REGISTRY_HTTP_ADDR": "127.0.0.1:{port}"}
        command = ["docker-registry", "serve", tmp_path / "registry.yml"]
        return f"127.0.0.1:{listen(*command, extra_env=address)}"

    return registry


def actions(done):
    return [skill["action"] for skill in json.loads(done.stdout)["skills"]]


def assert_oras_pulls(run, reference, expected, into):
    run("oras", "pull", "--plain-http", reference, "--output", into)
    with tarfile.open(into / "mail.tar.gz") as layer:
        pulled = {entry.name: layer.extractfile(entry).read() for entry in layer}
        assert layer.getmember("mail/scripts/go.sh").mode == 0o755
    assert pulled == {f"mail/{path}": content for path, content in expected.items()}


def test_a_registry_keeps_every_version(registry, skills, skilter, run, tmp_path):
    host = registry()
    push = ["push", f"oci://{host}/team", "skills", "--format", "json"]
    first = tree(skills / "mail")
    assert actions(skilter(*push)) == ["create", "create"]
    assert actions(skilter(*push)) == ["unchanged", "unchanged"]
    (skills / "mail/more.md").write_text("More.\n")
    assert "never moves" in skilter(*push, "--force", code=1).stderr
    (skills / "mail/SKILL.md").write_bytes(skill_md("mail", "1.1.0+b"))
    assert actions(skilter(*push)) == ["update", "unchanged"]

    for tag, expected in [("1.0.0", first), ("latest", tree(skills / "mail"))]:
        assert_oras_pulls(run, f"{host}/team/mail:{tag}", expected, tmp_path / tag)
    tags = run("oras", "repo", "tags", "--plain-http", f"{host}/team/mail")
    assert sorted(tags.stdout.split()) == ["1.0.0", "1.1.0_b", "latest"]

    other = tmp_path / "other"
    other.mkdir()
    skilter("sync", push[1], "--all", "--into", "agent", "--yes", cwd=other)
    assert tree(other / "agent") == tree(skills)

    (skills / "mail/SKILL.md").write_bytes(skill_md("mail", "1.2.0"))
    skilter(*push)
    shutil.rmtree(other / "agent")
    skilter("sync", "--yes", cwd=other)
    assert (other / "agent/mail/SKILL.md").read_bytes() == skill_md("mail", "1.1.0+b")


@pytest.mark.parametrize("login", ["config", "helper"])
def test_a_registry_with_a_password(
    login, registry, skills, skilter, run, env, tmp_path
):
    host = registry(with_password=True)
    push = ["push", f"oci://{host}/team", "skills"]
    assert "docker login" in skilter(*push, code=2).stderr

    if login == "config":
        auth = base64.b64encode(f"ci:{PASSWORD}".encode()).decode()
        config = {"auths": {host: {"auth": auth}}}
    else:
        config = {"credHelpers": {host: "test"}}
        answer = json.dumps({"Username": "ci", "Secret": PASSWORD})
        helper = tmp_path / "docker-credential-test"
        helper.write_text(f"#!/bin/sh\ncat >/dev/null\necho '{answer}'\n")
        helper.chmod(0o755)
        env["PATH"] += f":{tmp_path}"
    (tmp_path / "config.json").write_text(json.dumps(config))
    env["DOCKER_CONFIG"] = str(tmp_path)

    done = skilter(*push, "-v")

    lock = (skills.parent / "skilter.lock").read_text()
    assert PASSWORD not in done.stdout + done.stderr + lock
    expected = tree(skills / "mail")
    assert_oras_pulls(run, f"{host}/team/mail:1.0.0", expected, tmp_path / "pulled")


@pytest.mark.parametrize("without", ["skills", "agent-skills"])
def test_the_skills_cli_installs_from_each_layout(
    without, skills, skilter, run, listen, project, tmp_path
):
    skilter("push", "site:public", "skills")
    shutil.rmtree(project / "public/.well-known" / without)
    server = [sys.executable, "-m", "http.server", "--bind", "127.0.0.1"]
    port = listen(*server, "--directory", "public", "{port}")
    other = tmp_path / "other"
    other.mkdir()

    options = ["--skill", "*", "--agent", "claude-code", "--copy", "--yes"]
    run("skills", "add", f"http://127.0.0.1:{port}", *options, cwd=other)

    assert tree(other / ".claude/skills") == tree(skills)
