"""A server on the official Python SDK that offers a folder's skills through tools alone.

Arguments: the folder, and the form of its `create_skill`: `fields`, `files` or `none`.
While the folder holds a file named `garbled`, `list_skills` returns something else than JSON.
"""

import json
import sys
from pathlib import Path

import yaml
from mcp.server.mcpserver import MCPServer
from pydantic import BaseModel

folder, form = Path(sys.argv[1]).resolve(), sys.argv[2]
server = MCPServer("tools", log_level="WARNING")


class File(BaseModel):
    path: str
    content: str


def store(name, files):
    for path, content in files.items():
        (folder / name / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / name / path).write_text(content)
    with (folder / "writes").open("a") as log:
        print(name, file=log)
    return "created"


@server.tool()
def list_skills() -> str:
    if (folder / "garbled").exists():
        return "try again later"
    skills = [
        yaml.safe_load(path.read_text().split("---")[1]) | {"path": str(path)}
        for path in folder.glob("*/SKILL.md")
    ]
    return json.dumps({"skills": skills, "diagnostics": ["one folder was passed over"]})


@server.tool()
def load_skill(name: str) -> str:
    root = folder / name
    body = (root / "SKILL.md").read_text().split("---", 2)[2]
    files = "".join(f"<file>{path.name}</file>" for path in root.iterdir())
    resources = f"<skill_resources>{files}</skill_resources>"
    return f'<skill_content name="{name}">{body}{resources}</skill_content>'


def load_skill_resource(name: str, path: str) -> str:
    return (folder / name / path).read_text()


def from_fields(name: str, description: str, instructions: str) -> str:
    frontmatter = yaml.safe_dump({"name": name, "description": description})
    return store(name, {"SKILL.md": f"---\n{frontmatter}---\n\n{instructions}"})


def from_files(name: str, content: str, files: list[File] | None = None) -> str:
    return store(
        name, {"SKILL.md": content} | {file.path: file.content for file in files}
    )


if form != "none":
    server.add_tool(
        {"fields": from_fields, "files": from_files}[form], name="create_skill"
    )
    server.add_tool(load_skill_resource)
server.run()
