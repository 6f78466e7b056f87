"""skilter as users install it: through pre-commit, from the crate, from git and as a wheel.

Every build is a debug build that reuses the checkout's compiled dependencies.
"""

import json
import os
import shlex
import shutil
import subprocess
import sys
import tarfile
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
BUILD_SECONDS = 900
AUTHOR = ("-c", "user.name=Test", "-c", "user.email=test@example.com")
INSTALL = ("cargo", "install", "--debug", "--locked", "--quiet", "--root", "installed")
SKILL = "skills/release-notes"


@pytest.fixture(autouse=True)
def toolchain(env, tmp_path):
    """Lets a test with a home of its own find the toolchain, and keeps its binaries apart."""
    for name, folder in (("CARGO_HOME", ".cargo"), ("RUSTUP_HOME", ".rustup")):
        env.setdefault(name, str(Path.home() / folder))
    env["CARGO_BUILD_BUILD_DIR"] = env.get("CARGO_TARGET_DIR", str(ROOT / "target"))
    env["CARGO_TARGET_DIR"] = str(tmp_path / "target")
    # These sources are built once, from a folder that no later run uses.
    env["CARGO_INCREMENTAL"] = "0"
    env["MATURIN_PEP517_ARGS"] = "--profile dev"


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """This repository with its uncommitted changes, as one commit."""
    copy = tmp_path_factory.mktemp("repository")
    listing = ("git", "ls-files", "-z", "--cached", "--others", "--exclude-standard")
    for name in subprocess.check_output(listing, cwd=ROOT, text=True).split("\0"):
        if (ROOT / name).is_file():
            (copy / name).parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(ROOT / name, copy / name)
    for words in ("init -q", "add -A", "commit -qm copy", "tag v0.0"):
        subprocess.run(("git", *AUTHOR, *words.split()), cwd=copy, check=True)
    return copy


@pytest.fixture
def lints_packs_and_syncs(run, project):
    def check(binary):
        shutil.copytree(ROOT / "fixtures/skills", project / "skills")
        run(binary, "lint", "skills")
        assert (
            "invalid-yaml"
            in run(binary, "lint", ROOT / "fixtures/broken", code=1).stdout
        )
        run(binary, "pack", SKILL, "--version", "1")
        remote = "stdio:" + shlex.join([str(binary), "serve", "release-notes@1"])
        run(binary, "sync", remote, "release-notes", "--into", "synced", "--yes")
        manifests = (run(binary, "manifest", at).stdout for at in (SKILL, "synced"))
        source, synced = (json.loads(text)["skills"][0]["digest"] for text in manifests)
        assert source == synced

    return check


def test_the_packaged_crate(run, project, repository, tmp_path, lints_packs_and_syncs):
    run(
        "cargo",
        "package",
        "--no-verify",
        "--locked",
        "--target-dir",
        tmp_path,
        cwd=repository,
    )
    (crate,) = tmp_path.glob("package/*.crate")
    with tarfile.open(crate) as archive:
        top = {Path(name).parts[1] for name in archive.getnames()}
        archive.extractall(tmp_path, filter="data")
    own = {name for name in top if "cargo" not in name.lower()}
    assert own == {"src", "README.md", "LICENSE-APACHE", "LICENSE-MIT"}
    run(*INSTALL, "--path", tmp_path / crate.stem, timeout=BUILD_SECONDS)
    lints_packs_and_syncs(project / "installed/bin/skilter")


def test_cargo_install_from_git(run, project, repository, lints_packs_and_syncs):
    run(*INSTALL, "--git", repository.as_uri(), timeout=BUILD_SECONDS)
    lints_packs_and_syncs(project / "installed/bin/skilter")


def test_the_wheel_in_a_fresh_venv(run, env, tmp_path, lints_packs_and_syncs):
    # In the checkout and with its settings, skilter itself is compiled already.
    env["CARGO_INCREMENTAL"] = os.environ.get("CARGO_INCREMENTAL", "1")
    wheels = tmp_path / "wheels"
    run("maturin", "build", "--out", wheels, cwd=ROOT, timeout=BUILD_SECONDS)
    run(sys.executable, "-m", "venv", tmp_path / "venv")
    run(
        tmp_path / "venv/bin/pip",
        "install",
        "--no-index",
        *wheels.iterdir(),
    )
    lints_packs_and_syncs(tmp_path / "venv/bin/skilter")


def test_pre_commit_blocks_bad_commits_and_no_others(run, project, repository):
    def commit(change, blocked_by=None):
        run("sh", "-ec", f"{change}; git add -A")
        done = run(
            "git", *AUTHOR, "commit", "-m", "change", code=1 if blocked_by else 0
        )
        assert (blocked_by or "Passed") in done.stderr
        assert "old/SKILL.md" not in done.stderr
        run("git", "reset", "--hard")

    def use(*hooks):
        hooks = [{"id": f"skilter-{hook}"} for hook in hooks]
        config = {
            "repos": [{"repo": repository.as_uri(), "rev": "v0.0", "hooks": hooks}]
        }
        (project / ".pre-commit-config.yaml").write_text(json.dumps(config))
        run("git", "add", "-A")
        run("git", *AUTHOR, "commit", "--no-verify", "-m", "hooks")

    shutil.copytree(ROOT / "fixtures/skills", project / "skills")
    (project / "old").mkdir()
    (project / "old/SKILL.md").write_text("Broken before the hook came.\n")
    run("git", "init")
    use("lint", "verify")
    run("pre-commit", "install", "--install-hooks", timeout=BUILD_SECONDS)

    token = "ghp_" + "A7Kq2Zr9XwLm4Tb8Nc3Vd6Hf1Js5Pg0YuEaR"
    commit(f"mv {SKILL}/references/style.md {SKILL}/references/voice.md", "broken-link")
    commit(f"rm {SKILL}/scripts/commits.sh", "this change removes it")
    commit(
        f"echo '[x](../assets/gone.md)' >>{SKILL}/references/style.md", "broken-link"
    )
    commit(f"echo TOKEN={token} >>{SKILL}/scripts/commits.sh", "exposed-secret")
    commit("echo Unrelated. >notes.txt")
    commit(f"rm -r {SKILL}")
    assert "old/SKILL.md" in run("pre-commit", "run", "--all-files", code=1).stdout

    use("fix")
    page = project / "old/SKILL.md"
    page.write_text("---\nname: old\ndescription: Use when: it is old\n---\nMend.\n")
    assert "were modified" in run("pre-commit", "run", "--all-files", code=1).stdout
    assert 'description: "Use when: it is old"' in page.read_text()
    run("pre-commit", "run", "--all-files")
    commit("true")
