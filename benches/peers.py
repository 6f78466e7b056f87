"""The Python side of the benchmark: `peers.py JOB ARGS...`. Each job imports only its own."""

import sys
from pathlib import Path


def zip_all(skills: str, out: str) -> None:
    """A zip a skill, with zipfile's defaults."""
    import zipfile

    Path(out).mkdir()
    for skill in Path(skills).iterdir():
        with zipfile.ZipFile(
            f"{out}/{skill.name}.zip",
            "w",
            zipfile.ZIP_DEFLATED,
            strict_timestamps=False,
        ) as zip_:
            for file in skill.rglob("*"):
                if file.is_file():
                    zip_.write(file, file.relative_to(skills))


def serve(skills: str, port: str) -> None:
    from aiohttp import web
    from aiohttp_tiny_mcp import Endpoint, Registry
    from aiohttp_tiny_mcp.extensions.skills import Skills

    registry = Registry("peer", "1")
    registry.extension(Skills.from_directory(skills, page_size=50))
    app = Endpoint(registry).app("/mcp")
    web.run_app(app, host="127.0.0.1", port=int(port), access_log=None)


def read_all(url: str) -> None:
    """The official client, reading and verifying every file."""
    import asyncio

    from mcp import Client
    from mcp.extensions.skills.client import SkillsClientExtension

    async def read() -> None:
        async with Client(url, extensions=[SkillsClientExtension()]) as client:
            skills = client.extension(SkillsClientExtension)
            for skill in (await skills.list_skills()).skills:
                for file in skill.resources:
                    await skills.read_file(skill, file.uri)

    asyncio.run(read())


def delay(upstream: str, port: str, at_once: str) -> None:
    """Relays requests with 50 ms added to each reply, `at_once` of them at a time."""
    import asyncio

    from aiohttp import ClientSession, web

    async def relay(request: web.Request) -> web.Response:
        headers = {k: v for k, v in request.headers.items() if k.lower() != "host"}
        url, body = upstream + request.path_qs, await request.read()
        async with request.app["turns"]:
            await asyncio.sleep(0.05)
            sent = request.app["client"].request(
                request.method, url, headers=headers, data=body
            )
            async with sent as reply:
                body, kind = await reply.read(), reply.content_type
                return web.Response(status=reply.status, body=body, content_type=kind)

    async def build() -> web.Application:
        app = web.Application()
        app["client"], app["turns"] = ClientSession(), asyncio.Semaphore(int(at_once))
        app.router.add_route("*", "/{path:.*}", relay)
        return app

    web.run_app(build(), host="127.0.0.1", port=int(port), access_log=None)


if __name__ == "__main__":
    jobs = {job.__name__: job for job in (zip_all, serve, read_all, delay)}
    jobs[sys.argv[1]](*sys.argv[2:])
