"""`skilter serve` against the conformance suite, the Inspector and the official clients."""

import asyncio
import json
import os
from urllib.parse import unquote

import pytest
from mcp import Client, StdioServerParameters
from mcp.extensions.skills.client import SkillsClientExtension

SKILTER = os.environ["SKILTER"]
AWKWARD = {
    "references/café (1).md": "Crème\n".encode(),
    "references/100% sure.txt": b"\xef\xbb\xbfBOM and\r\nCRLF\r\n",
    "assets/logo.bin": bytes(range(256)),
    "assets/empty": b"",
    ".hidden": b"a dotfile\n",
    "inner/SKILL.md": b"---\nname: inner\ndescription: A nested skill.\n---\nSteps.\n",
}
TYPESCRIPT_CLIENT = """
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { SkillsClient } from "@modelcontextprotocol/client/ext/skills";
const [url, mode] = process.argv.slice(2);
const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
await client.connect(new StreamableHTTPClientTransport(new URL(url)));
const skills = new SkillsClient(client);
const listing = await skills.list();
if (listing.invalid.length) throw new Error(JSON.stringify(listing.invalid));
const files = {};
for (const skill of listing.skills) {
  for (const { uri } of skill.resources) {
    const file = await skills.read(skill, uri);
    if (file.verified) files[uri] = Buffer.from(file.bytes).toString("hex");
  }
}
console.log(JSON.stringify(files));
await client.close();
"""


@pytest.fixture
def files(project):
    """Writes more than a page of skills, and returns each served file's bytes by its path."""
    written = {f"awkward/{path}": content for path, content in AWKWARD.items()}
    for name in ["awkward", *(f"plain-{number}" for number in range(55))]:
        written[f"{name}/SKILL.md"] = (
            f"---\nname: {name}\ndescription: Sorts mail.\nlicense: MIT\n"
            "metadata:\n  owner: mail\n---\nSteps.\n"
        ).encode()
    for path, content in written.items():
        file = project / "skills" / path
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_bytes(content)
    return written | {"inner/SKILL.md": AWKWARD["inner/SKILL.md"]}


@pytest.fixture
def url(files, listen):
    port = listen(SKILTER, "serve", "skills", "--http", "127.0.0.1:{port}")
    return f"http://127.0.0.1:{port}/mcp"


def by_path(contents):
    return {
        unquote(uri.removeprefix("skill://")): data for uri, data in contents.items()
    }


@pytest.mark.parametrize(
    ("scenario", "checks", "options"),
    [
        ("sep-2640-skills-enumeration", 32, []),
        ("sep-2640-skills-manifest", 6, []),
        ("sep-2640-skills-directory", 7, []),
        (
            "sep-2640-skills-enumeration",
            30,
            ["--spec-version", "2025-11-25", "--force"],
        ),
        ("dns-rebinding-protection", 2, []),
        ("sep-2164-resource-not-found", 4, []),
    ],
)
def test_conformance(run, url, scenario, checks, options):
    output = run(
        "conformance", "server", "--url", url, "--scenario", scenario, *options
    ).stdout
    assert f"Passed: {checks}/{checks}, 0 failed, 0 warnings" in output, output


@pytest.mark.parametrize("era", ["auto", "legacy"])
@pytest.mark.parametrize("transport", ["http", "stdio"])
def test_inspector_verifies_every_file(run, files, url, era, transport):
    server = (
        ["--server-url", url] if transport == "http" else [SKILTER, "serve", "skills"]
    )
    options = [
        "--protocol-era",
        era,
        "--method",
        "skills/list",
        "--verify",
        "--stored-auth-only",
    ]
    output = run("mcp-inspector", "--cli", *server, *options).stdout
    reports = [json.loads(line) for line in output.splitlines()]
    checked = {
        file["uri"]: file["status"] for report in reports for file in report["files"]
    }
    assert by_path(checked) == dict.fromkeys(files, "verified")


@pytest.mark.parametrize("mode", ["auto", "legacy"])
@pytest.mark.parametrize("transport", ["http", "stdio"])
def test_python_client_verifies_every_file(files, url, env, project, mode, transport):
    child = StdioServerParameters(
        command=SKILTER, args=["serve", "skills"], cwd=project, env=env
    )

    async def read_all():
        server = url if transport == "http" else child
        async with Client(
            server, mode=mode, extensions=[SkillsClientExtension()]
        ) as client:
            skills = client.extension(SkillsClientExtension)
            loaded = await client.call_tool("load_skill", {"name": "awkward"})
            assert "<file>assets/logo.bin</file>" in loaded.content[0].text
            return {
                file.uri: (await skills.read_file(skill, file.uri)).content
                for skill in (await skills.list_skills()).skills
                for file in skill.resources
            }

    assert by_path(asyncio.run(read_all())) == files


@pytest.mark.parametrize("mode", ["auto", "legacy"])
def test_typescript_client_verifies_every_file(
    run, files, url, tmp_path, node_modules, mode
):
    (tmp_path / "node_modules").symlink_to(node_modules)
    (tmp_path / "client.mjs").write_text(TYPESCRIPT_CLIENT)
    read = json.loads(run("node", tmp_path / "client.mjs", url, mode).stdout)
    assert by_path(read) == {path: content.hex() for path, content in files.items()}
