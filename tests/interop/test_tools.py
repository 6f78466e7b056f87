"""skilter where authors work: in Neovim, in bash and in GitHub's workflows."""

import json
import os
import re
from pathlib import Path

import pytest
import yaml

ROOT = Path(__file__).parents[2]
ACTION = yaml.safe_load((ROOT / "action.yml").read_text())
HEAD = "---\nname: demo\ndescription: Sorts mail. Use when the inbox is full.\n---\n"

# Waits for a finding, takes the first quick fix, and waits for the finding to go.
EDIT = """
vim.cmd.edit('demo/SKILL.md')
vim.api.nvim_buf_set_lines(0, 2, 3, true, { 'description: Sorts 😀 mail. Use when: it is full 😀' })
assert(vim.wait(20000, function() return #vim.diagnostic.get(0) > 0 end), 'no finding')
local finding = vim.diagnostic.get(0)[1]
io.write(finding.code, ' ', finding.lnum + 1, '\\n')
vim.api.nvim_win_set_cursor(0, { finding.lnum + 1, finding.col })
vim.lsp.buf.code_action({ apply = true, context = { only = { 'quickfix' } } })
assert(vim.wait(20000, function() return #vim.diagnostic.get(0) == 0 end), 'not fixed')
vim.cmd.write()
"""

COMPLETE = """
source "$1"; shift
COMP_WORDS=("$@"); COMP_CWORD=$(($# - 1))
[[ $(complete -p skilter) =~ -F\\ ([^ ]+) ]]
"${BASH_REMATCH[1]}" skilter "${COMP_WORDS[-1]}" "${COMP_WORDS[-2]}"
echo "${COMPREPLY[@]}"
"""


@pytest.fixture(autouse=True)
def demo(env, project):
    """A valid skill, and the binary on PATH."""
    env["PATH"] = f"{Path(os.environ['SKILTER']).parent}:{env['PATH']}"
    (project / "demo").mkdir()
    (project / "demo/SKILL.md").write_text(HEAD + "Sort.\n")


def documented(language):
    """The manual's first example in this language."""
    page = (ROOT / "docs/ci-and-editors.md").read_text()
    return re.search(rf"```{language}\n(.*?)```", page, re.DOTALL)[1]


def test_neovim_shows_a_finding_in_unsaved_text_and_applies_its_fix(run, project):
    (project / "init.lua").write_text(documented("lua"))
    (project / "edit.lua").write_text(EDIT)
    done = run("nvim", "--headless", "-u", "init.lua", "-l", "edit.lua")
    assert done.stdout == "invalid-yaml 3\n"
    fixed = (project / "demo/SKILL.md").read_text()
    assert 'description: "Sorts 😀 mail. Use when: it is full 😀"\n' in fixed


@pytest.mark.parametrize(
    ("words", "offered"),
    [
        (["lin"], "lint"),
        (["lint", "--sta"], "--staged"),
        (["lint", "--format", "sa"], "sarif"),
    ],
)
def test_bash_completes(run, words, offered):
    script = ROOT / "completions/skilter.bash"
    assert (
        run("bash", "-c", COMPLETE, "-", script, "skilter", *words).stdout
        == offered + "\n"
    )


def test_actionlint_passes_the_workflows_and_the_documented_use_of_the_action(
    run, project
):
    run("git", "init", "--quiet")
    workflow = re.sub(r"OWNER/skilter@\S+", "./", documented("yaml title=workflow"))
    (project / ".github/workflows").mkdir(parents=True)
    (project / ".github/workflows/skills.yml").write_text(workflow)
    (project / "action.yml").write_text((ROOT / "action.yml").read_text())
    run("actionlint")
    run("actionlint", *(ROOT / ".github/workflows").iterdir())
    # actionlint reads an action's inputs, but not its scripts.
    for step in (step for step in ACTION["runs"]["steps"] if "run" in step):
        assert "${{" not in step["run"]
        (project / "step.sh").write_text("set -e\n" + step["run"])
        run("shellcheck", "--shell=bash", "step.sh")


@pytest.fixture
def action(run):
    """Runs the Action's lint step with these inputs, the way that a runner does."""

    def action(code, **inputs):
        (step,) = (step for step in ACTION["runs"]["steps"] if step.get("id") == "lint")
        defaults = {
            name: spec.get("default", "") for name, spec in ACTION["inputs"].items()
        }
        variables = {
            name: (defaults | inputs)[re.fullmatch(r"\${{ inputs\.(\w+) }}", value)[1]]
            for name, value in step["env"].items()
        }
        bash = ("bash", "--noprofile", "--norc", "-eo", "pipefail", "-c", step["run"])
        return run(*bash, extra_env=variables, code=code)

    return action


def test_the_action_annotates_writes_sarif_and_fails(action, project):
    action(0)
    (project / "demo/SKILL.md").write_text(HEAD + "[gone](references/gone.md)\n")
    done = action(
        1, sources="demo\n", sarif="out/skills.sarif", targets="codex, gemini"
    )
    assert done.stdout.startswith(
        "::error title=skilter (broken-link),file=demo/SKILL.md,line=5,"
    )
    log = json.loads((project / "out/skills.sarif").read_text())
    assert [result["ruleId"] for result in log["runs"][0]["results"]] == ["broken-link"]


def test_the_action_takes_its_inputs_as_text(action, project):
    (project / "demo/SKILL.md").write_text(HEAD)
    action(0)
    action(1, strict="true")
    for name in ("sources", "since", "targets", "baseline"):
        action(2, **{name: "--help $(touch ran); touch ran"})
    assert not (project / "ran").exists()
