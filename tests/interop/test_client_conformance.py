"""The MCP conformance suite's client scenarios, with its mocks confined to loopback."""

import re
from pathlib import Path

import pytest

SERVERS = Path(__file__).parent / "servers"
CONFINED = {"NODE_OPTIONS": f'--require "{SERVERS / "loopback.cjs"}"'}

SKILLS = ["no-prefetch", "verify-digest", "verify-size", "verify-frontmatter"]

# Every authorization-code scenario except `scope-step-up`, whose challenge comes only from
# calling a tool that has nothing to do with skills.
LOGIN = """
    metadata-default metadata-var1 metadata-var2 metadata-var3 metadata-issuer-mismatch
    basic-cimd pre-registration authorization-server-migration resource-mismatch
    scope-from-www-authenticate scope-from-scopes-supported scope-omitted-when-undefined
    scope-retry-limit offline-access-scope offline-access-not-supported
    token-endpoint-auth-basic token-endpoint-auth-post token-endpoint-auth-none
    iss-supported iss-not-advertised iss-supported-missing iss-wrong-issuer iss-unexpected
    iss-normalized 2025-03-26-oauth-metadata-backcompat 2025-03-26-oauth-endpoint-fallback
"""


@pytest.fixture
def score(run):
    def score(scenario):
        client = f"python {SERVERS / 'conformance_client.py'}"
        command = ["conformance", "client", "--command", client, "--scenario", scenario]
        done = run(*command, extra_env=CONFINED)
        output = done.stdout + done.stderr
        found = re.search(r"Passed: (\d+)/(\d+), 0 failed, 0 warnings", output)
        assert found, output
        return int(found[1]), int(found[2])

    return score


def test_the_mocks_are_confined(run):
    script = "const s = net.createServer().listen(0); console.log(s.address().address); s.close()"
    assert run("node", "-e", script, extra_env=CONFINED).stdout == "127.0.0.1\n"


@pytest.mark.parametrize("scenario", SKILLS)
def test_skills(score, scenario):
    # The suite passes a client that does nothing, with 0/0.
    assert score(f"sep-2640-client-{scenario}") == (1, 1)


@pytest.mark.parametrize("scenario", LOGIN.split())
def test_login(score, scenario):
    passed, checks = score(f"auth/{scenario}")
    assert passed == checks > 0
