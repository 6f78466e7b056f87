"""Plays the user for the conformance suite: runs skilter, and stands in for the browser."""

import json
import os
import subprocess
import sys
import urllib.request
from urllib.parse import urlsplit

SKILTER = os.environ["SKILTER"]
SCENARIO = os.environ["MCP_CONFORMANCE_SCENARIO"]
CONTEXT = json.loads(os.environ.get("MCP_CONFORMANCE_CONTEXT", "{}"))
URL = sys.argv[-1]


def login():
    command = [SKILTER, "login", URL, "--no-browser"]
    if "client_id" in CONTEXT:
        command += ["--client-id", CONTEXT["client_id"]]
        os.environ["SKILTER_CLIENT_SECRET"] = CONTEXT["client_secret"]
    if SCENARIO == "auth/basic-cimd":
        # Only an identifier here: nobody fetches it.
        document = "https://conformance-test.local/client-metadata.json"
        command += ["--client-metadata-url", document]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        for line in process.stderr:
            sys.stderr.write(line)
            if line.strip().startswith("http"):
                assert urlsplit(line.strip()).hostname in ("localhost", "127.0.0.1")
                urllib.request.urlopen(line.strip()).close()
    if process.returncode:
        sys.exit(process.returncode)


def asked_to_log_in():
    done = subprocess.run(
        [SKILTER, "list", URL], capture_output=True, text=True, check=False
    )
    sys.stderr.write(done.stderr)
    return "skilter login" in done.stderr


if SCENARIO.startswith("auth/"):
    login()
    if asked_to_log_in():
        login()
        sys.exit(asked_to_log_in())
elif SCENARIO.endswith("no-prefetch"):
    os.execv(SKILTER, [SKILTER, "list", URL])
else:
    os.execv(SKILTER, [SKILTER, "sync", URL, "--all"])
