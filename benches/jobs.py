"""Each job beside its peer. Start it with `benches/run`."""

import argparse
import os
import re
import shutil
import tempfile
import time
from collections.abc import Iterable
from pathlib import Path
from statistics import median

from measure import (
    SKILTER,
    keystroke_millis,
    millis,
    peak_mib,
    request_rate,
    samples,
    server,
    shell,
)
from trees import generate

PEERS = f"python {Path(__file__).resolve().with_name('peers.py')}"
GIT = "git -c user.name=Bench -c user.email=bench@example.com -c gc.auto=0"
AGNIX = "agnix --max-files 0"
SERVE = f"{SKILTER} serve skills --http 127.0.0.1:PORT"


def row(*cells: str) -> None:
    print(f"| {' | '.join(cells)} |", flush=True)


def race(job: str, peer: str, times: Iterable[float], note: str = "") -> None:
    ours, theirs = times
    ratio = f"{theirs / ours:.1f}x"
    row(job, f"{ours:,.1f} ms{note}", peer, f"{theirs:,.1f} ms", ratio)


def alone(job: str, figure: str) -> None:
    row(job, figure, "", "", "")


def lint(tree: Path) -> None:
    both = f"{SKILTER} lint", f"{AGNIX} ."
    race("`lint`", "agnix", millis(tree, *both), f", {peak_mib(both[0], tree):.0f} MiB")
    job, peer = "lint --select frontmatter", "agent-skills list --recursive --check ."
    race(f"`{job}`", "agent-skills-cli", millis(tree, f"{SKILTER} {job}", peer, runs=8))
    skills = sorted((tree / "skills").iterdir())
    skills.sort(key=lambda skill: len(list(skill.rglob("*"))))
    times = millis(skills[len(skills) // 2], *both, runs=40)
    race("`lint`, the median skill", "agnix", times)


def staged(tree: Path) -> None:
    repo = shutil.copytree(tree, tree.with_name("repo"), symlinks=True)
    shell(f"git init -q; git add .; {GIT} commit -qm all; sleep 1; git status", repo)
    shell(f"echo More. >> '{min(repo.glob('skills/*/SKILL.md'))}'; git add -u", repo)
    times = millis(repo, f"{SKILTER} lint --staged", "git status", runs=8)
    race("`lint --staged`, one file", "`git status`", times)


def manifest(tree: Path) -> None:
    files = int(shell("find skills -type f | wc -l", tree))
    halves = f"xargs -0 -P2 -s2000000 -n{files // 2 + 1}"
    openssl = f"sh -c 'find skills -type f -print0 | {halves} openssl dgst -sha256'"
    times = millis(tree, f"{SKILTER} manifest", openssl, runs=8)
    race("`manifest`", "2 × openssl", times)


def pack(tree: Path) -> None:
    both = f"{SKILTER} pack -q --store ../store", f"{PEERS} zip_all skills ../zips"
    clear = "rm -rf ../store ../zips; sync"
    times = millis(tree, *both, prepare=clear)
    shell(f"{clear}; {both[0]}; {both[1]}", tree)
    # Sizes are compared on the skills that passed lint.
    zips = {zip_.parts[-3]: zip_ for zip_ in tree.parent.glob("store/*/*/*.zip")}
    size = sum(zip_.stat().st_size for zip_ in zips.values())
    size /= sum((tree.parent / f"zips/{name}.zip").stat().st_size for name in zips)
    race("`pack`", "Python's zipfile", times, f", zips {size - 1:+.1%}")
    again, *parts = millis(tree, both[0], f"{SKILTER} manifest", f"{SKILTER} lint")
    race("`pack` again", "`manifest` + `lint`", (again, sum(parts)))


def serve(tree: Path) -> None:
    small = generate(tree.with_name("fifty"), 50, files=5, size=4000)
    calls = [
        ("resources/read", "skill://skill-1/references/part-0.md"),
        ("skills/list", ""),
    ]
    with (
        server(SERVE, small) as (url, _),
        server(f"{PEERS} serve skills PORT", small) as (peer, _),
    ):
        for call in calls:
            turns = [request_rate(f"{one}/mcp", *call) for one in [url, peer] * 5]
            ours, theirs = median(turns[::2]), median(turns[1::2])
            rates = f"{ours:,.0f}/s", "aiohttp-tiny-mcp", f"{theirs:,.0f}/s"
            row(f"`serve`: `{call[0]}`", *rates, f"{ours / theirs:.1f}x")
            legacy = request_rate(f"{url}/mcp", *call, legacy=True)
            alone("the same, revision 2025-11-25", f"{legacy:,.0f}/s")
        both = f"{SKILTER} sync {url}/mcp --all", f"{PEERS} read_all {url}/mcp"
        times = millis(small, *both, prepare="rm -rf .skilter skilter.lock; sync")
        race("`sync --all`, 50 skills", "official Python client", times)


def latency(tree: Path) -> None:
    source = generate(tree.with_name("many"), 200, files=2, size=4000)
    host = tree.with_name("host")
    os.environ["SKILTER_SERVE_TOKEN"] = os.environ["SKILTER_TOKEN"] = (
        "benchmark-only-token"
    )
    times = []
    for at_once in (1000, 1):
        shell(f"rm -rf {host} .skilter skilter.lock; mkdir -p {host}/skills", source)
        with (
            server(f"{SERVE} --writable", host) as (upstream, _),
            server(f"{PEERS} delay {upstream} PORT {at_once}", host) as (url, _),
        ):
            for job in (f"push {url}/mcp skills", f"sync {url}/mcp --all"):
                start = time.perf_counter()
                shell(f"{SKILTER} {job}", source)
                times.append((time.perf_counter() - start) * 1000)
    del os.environ["SKILTER_SERVE_TOKEN"], os.environ["SKILTER_TOKEN"]
    for job, pair in (("push", times[::2]), ("sync", times[1::2])):
        race(f"`{job}`, 200 skills, 50 ms a reply", "one request at a time", pair)


def lsp(tree: Path) -> None:
    (file,) = generate(tree.with_name("edit"), 1, files=1, size=30000).rglob("SKILL.md")
    lines = len(file.read_text().splitlines())
    alone(
        f"`lsp`, keystroke to findings, {lines} lines",
        f"{keystroke_millis(file):.1f} ms",
    )


def scale(tree: Path) -> None:
    """Time and memory, on the tree and on one skill at the limits."""
    full = generate(tree.with_name("full"), 1, files=512, size=32400)
    count = len(list((tree / "skills").iterdir()))
    for root, label in ((tree, f"{count:,} skills"), (full, "512 files of 16 MiB")):
        for job in ("lint", "manifest", "pack --store ../scaled"):
            clear = "rm -rf ../scaled; sync"
            took = median(samples(f"{SKILTER} {job}", root, clear, runs=3))
            shell("rm -rf ../scaled", root)
            memory = peak_mib(f"{SKILTER} {job}", root)
            alone(f"`{job.split()[0]}`, {label}", f"{took:,.0f} ms, {memory:.0f} MiB")
        start = time.perf_counter()
        with server(SERVE, root) as (url, pid):
            shell(f"{SKILTER} list {url}/mcp", root)
            took = (time.perf_counter() - start) * 1000
            (peak,) = re.findall(
                r"VmHWM:\s+(\d+)", Path(f"/proc/{pid}/status").read_text()
            )
        alone(
            f"`serve` and list it, {label}",
            f"{took:,.0f} ms, {int(peak) / 1024:.0f} MiB",
        )


def others(tree: Path) -> None:
    """The commands, formats and sources that have no peer."""
    shell(f"{SKILTER} manifest > ../all.json; tar czf ../all.tar.gz skills", tree)
    shell(f"{SKILTER} pack --store ../store; {SKILTER} push site:../site; true", tree)
    formats = ("concise", "json", "sarif", "github", "gitlab")
    jobs = [f"lint --format {name}" for name in formats]
    jobs += [
        "lint --diff",
        "list",
        "catalog",
        "diff skills skills",
        "lint ../all.tar.gz",
    ]
    jobs += ["verify --manifest ../all.json", "verify --store ../store"]
    jobs += ["push site:../site", "lint site:../site"]
    for job in jobs:
        (took,) = millis(tree, f"{SKILTER} {job}")
        alone(f"`{job.replace('../', '')}`", f"{took:,.0f} ms")


def main() -> None:
    jobs = (lint, staged, manifest, pack, serve, latency, lsp, scale, others)
    jobs = {job.__name__: job for job in jobs}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--tree", type=Path, help="a folder with skills/NAME/")
    parser.add_argument("--generate", type=int, default=1400, metavar="SKILLS")
    parser.add_argument("--only", nargs="+", choices=jobs, default=jobs)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["XDG_STATE_HOME"] = f"{scratch}/state"
        tree = Path(scratch, "tree")
        if args.tree:
            shutil.copytree(args.tree, tree, symlinks=True)
        else:
            generate(tree, args.generate)
        os.sync()
        row("Job", "skilter", "Beside", "It takes", "Faster by")
        row(*["---"] * 5)
        for name in args.only:
            jobs[name](tree)


if __name__ == "__main__":
    main()
