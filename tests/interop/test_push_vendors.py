"""The vendors' official SDKs drive the stand-ins that the Rust tests rely on.

Both SDKs validate each reply strictly against their own types. No vendor's host is called.
"""

import io
import json
import subprocess
import zipfile
from pathlib import Path

import anthropic
import openai
import pytest

MANIFEST = Path(__file__).parents[2] / "Cargo.toml"


@pytest.fixture(scope="session")
def stand_in_program():
    built = subprocess.run(
        ["cargo", "build", "--example", "stand-in", "--message-format", "json"],
        cwd=MANIFEST.parent,
        stdout=subprocess.PIPE,
        check=True,
    )
    messages = map(json.loads, built.stdout.splitlines())
    return next(m["executable"] for m in messages if m.get("executable"))


class Vendor:
    """A running stand-in, and the same few calls through either SDK."""

    def __init__(self, name, process):
        self.remote, self.process = f"{name}:", process
        started = json.loads(process.stdout.readline())
        url = started["url"] + ("/v1" if name == "openai" else "")
        self.sdk = {"anthropic": anthropic, "openai": openai}[name]
        client = anthropic.Anthropic if name == "anthropic" else openai.OpenAI
        self.client = client(
            base_url=url, api_key=started["token"], _strict_response_validation=True
        )
        self.skills = self.client.skills
        prefix = name.upper()
        self.env = {f"{prefix}_BASE_URL": url, f"{prefix}_API_KEY": started["token"]}

    def requests(self):
        """What arrived since the last call."""
        print(file=self.process.stdin, flush=True)
        return json.loads(self.process.stdout.readline())

    def custom(self, **options):
        if self.sdk is anthropic:
            options["source"] = "custom"
        return list(self.skills.list(**options))

    def add_version(self, skill_id, files):
        options = {"default": True} if self.sdk is openai else {}
        return self.skills.versions.create(skill_id, files=files, **options)

    def download(self, skill_id):
        if self.sdk is openai:
            reply = self.skills.content.retrieve(skill_id)
        else:
            latest = self.skills.versions.retrieve("latest", skill_id=skill_id)
            versions = self.client.beta.skills.versions
            reply = versions.download(latest.id, skill_id=skill_id)
        with zipfile.ZipFile(io.BytesIO(reply.read())) as archive:
            return [(name, archive.read(name)) for name in archive.namelist()]


@pytest.fixture(params=["anthropic", "openai"])
def vendor(request, stand_in_program):
    command = [stand_in_program, request.param]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen(command, text=True, **pipes) as process:
        yield Vendor(request.param, process)


def files(name, body):
    text = f"---\nname: {name}\ndescription: Sorts mail. Use for an inbox.\n---\n{body}"
    return [
        (f"{name}/SKILL.md", text.encode()),
        (f"{name}/assets/x.bin", b"\xff\xfe\x00\x80"),
        (f'{name}/references/café "1".md', b"Notes.\r\n"),
    ]


def write(project, skill):
    for path, content in skill:
        (project / path).parent.mkdir(parents=True, exist_ok=True)
        (project / path).write_bytes(content)


def test_the_sdk_pages_versions_downloads_and_deletes(vendor):
    ids = [vendor.skills.create(files=files(f"s{n}", "One.\n")).id for n in range(7)]
    vendor.requests()
    assert sorted(skill.id for skill in vendor.custom(limit=3)) == ids
    assert len(vendor.requests()) == 3

    version = vendor.add_version(ids[0], files("s0", "Two.\n"))
    assert (version.skill_id, version.name) == (ids[0], "s0")
    assert len(list(vendor.skills.versions.list(ids[0], limit=1))) == 2
    assert vendor.download(ids[0]) == files("s0", "Two.\n")

    assert vendor.skills.delete(ids[0]).id == ids[0]
    with pytest.raises(vendor.sdk.NotFoundError):
        vendor.skills.retrieve(ids[0])
    with pytest.raises(vendor.sdk.BadRequestError):
        vendor.skills.create(files=[("work/SKILL.md", files("s0", "")[0][1])])
    with pytest.raises(vendor.sdk.AuthenticationError):
        vendor.client.with_options(api_key="revoked").skills.list()


def test_skilter_uploads_exactly_as_the_sdk_does(vendor, skilter, project):
    def writes():
        return [request for request in vendor.requests() if request["method"] == "POST"]

    skill_id = vendor.skills.create(files=files("demo", "One.\n")).id
    vendor.add_version(skill_id, files("demo", "Two.\n"))
    by_sdk = json.dumps(writes()).replace(skill_id, "ID")
    vendor.skills.delete(skill_id)

    for body in ["One.\n", "Two.\n"]:
        write(project, files("demo", body))
        skilter("push", vendor.remote, extra_env=vendor.env)

    [pushed] = vendor.custom()
    assert json.dumps(writes()).replace(pushed.id, "ID") == by_sdk
    assert by_sdk.count("files[]") == 6
    assert vendor.download(pushed.id) == files("demo", "Two.\n")


def test_skilter_syncs_what_the_sdk_uploaded(vendor, skilter, project):
    skill_id = vendor.skills.create(files=files("demo", "One.\n")).id
    vendor.add_version(skill_id, files("demo", "Two.\n"))

    skilter(
        "sync", vendor.remote, "demo", "--into", "agent", "--yes", extra_env=vendor.env
    )

    for path, content in files("demo", "Two.\n"):
        assert (project / "agent" / path).read_bytes() == content
