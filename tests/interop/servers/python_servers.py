"""Serves a folder of skills with a third-party Python library: KIND FOLDER [PORT].

Without a port the server speaks stdio.
"""

import asyncio
import sys
from pathlib import Path

HOST = "127.0.0.1"


def sdk(folder, port):
    from mcp.extensions.skills.server import Skills
    from mcp.server.mcpserver import MCPServer

    server = MCPServer("sdk", extensions=[Skills(folder)], log_level="WARNING")
    if port:
        server.run("streamable-http", host=HOST, port=port)
    else:
        server.run()


def run_fastmcp(provider, port):
    from fastmcp import FastMCP

    server = FastMCP("fastmcp")
    server.add_provider(provider)
    if port:
        server.run("http", host=HOST, port=port, show_banner=False)
    else:
        server.run(show_banner=False)


def fastmcp_new(folder, port):
    from fastmcp.skills.provider import SkillsDirectoryProvider

    run_fastmcp(SkillsDirectoryProvider(folder), port)


def fastmcp_old(folder, port):
    from fastmcp.server.providers.skills import SkillsDirectoryProvider

    run_fastmcp(SkillsDirectoryProvider(folder), port)


def run_tiny(extension, port):
    from aiohttp import web
    from aiohttp_tiny_mcp import Endpoint, Registry, run_stdio

    registry = Registry("tiny", "1.0")
    registry.extension(extension)
    if port:
        web.run_app(Endpoint(registry).app("/mcp"), host=HOST, port=port)
    else:
        asyncio.run(run_stdio(registry))


def tiny_static(folder, port):
    from aiohttp_tiny_mcp.extensions.skills import Skills

    run_tiny(Skills.from_directory(folder, page_size=1), port)


def tiny_dynamic(folder, port):
    """Publishes no digests, and reads each file anew on every request."""
    from urllib.parse import quote

    import yaml
    from aiohttp_tiny_mcp import Extension
    from aiohttp_tiny_mcp.protocol.core import Failure, FailureKind, Rejected
    from aiohttp_tiny_mcp.protocol.models import (
        CacheableResult,
        ListParams,
        ReadResourceParams,
    )
    from pydantic import BaseModel

    class Nothing(BaseModel):
        pass

    class Listing(CacheableResult):
        skills: list[dict]

    class Detail(CacheableResult):
        skill: dict

    def uri_of(path):
        return "skill://" + quote(path.relative_to(folder).as_posix())

    entries = {
        uri_of(path): {
            "uri": uri_of(path),
            "frontmatter": yaml.safe_load(path.read_text().split("---")[1]),
            "resources": "dynamic",
        }
        for path in folder.rglob("SKILL.md")
    }
    extension = Extension("io.modelcontextprotocol/skills")

    @extension.method("skills/list")
    async def list_skills(args: ListParams) -> Listing:
        return Listing(skills=list(entries.values()))

    @extension.method("skills/get")
    async def get_skill(args: ReadResourceParams) -> Detail:
        if args.uri not in entries:
            raise Rejected(Failure(FailureKind.INVALID_PARAMS, "No such skill"))
        return Detail(skill=entries[args.uri])

    def publish(path):
        @extension.resource(uri_of(path), name=uri_of(path))
        async def read(args: Nothing) -> bytes:
            return path.read_bytes()

    for path in folder.rglob("*"):
        if path.is_file():
            publish(path)
    run_tiny(extension, port)


if __name__ == "__main__":
    kind, folder, *port = sys.argv[1:]
    globals()[kind](Path(folder), int(port[0]) if port else None)
