"""A snapshot's zip, as Info-ZIP's `unzip` reads it."""

import os


def test_unzip_gives_back_the_bytes_and_executable_bits(project, run, skilter):
    files = {
        "SKILL.md": b"---\r\nname: demo\r\ndescription: Sorts mail.\r\n---\r\nGo.\r\n",
        "assets/café (1).bin": bytes(range(256)),
        "empty": b"",
        "scripts/go.sh": b"#!/bin/sh\n",
    }
    for path, content in files.items():
        (project / "demo" / path).parent.mkdir(parents=True, exist_ok=True)
        (project / "demo" / path).write_bytes(content)
    (project / "demo/scripts/go.sh").chmod(0o700)

    skilter("pack", "--version", "1")
    archive = ".skilter/store/demo/1/demo-1.zip"
    run("unzip", "-d", "out", archive, extra_env={"LC_ALL": "C.UTF-8"})

    root = project / "out/demo"
    unpacked = {str(p.relative_to(root)): p for p in root.rglob("*") if p.is_file()}
    assert {path: file.read_bytes() for path, file in unpacked.items()} == files
    modes = {path: os.stat(file).st_mode & 0o777 for path, file in unpacked.items()}
    assert modes == dict.fromkeys(files, 0o644) | {"scripts/go.sh": 0o755}
