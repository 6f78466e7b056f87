"""Generated skills, the same on every run."""

import random
import string
from pathlib import Path


def prose(rng: random.Random, words: list[str], size: int) -> str:
    """Markdown of about `size` bytes, with headings, lists, code and web links."""
    blocks: list[str] = []
    while size > 0:
        line = " ".join(rng.choices(words, k=12))
        kinds = [
            f"## {line[:30]}",
            f"- {line}\n- `{line[:12]}` {line}",
            f"```sh\n{line}\n```",
            f"{line.capitalize()}, as [its page](https://example.com/a) says.",
            f"{line.capitalize()}. {' '.join(rng.choices(words, k=40))}.",
        ]
        blocks.append(rng.choice(kinds))
        size -= len(blocks[-1]) + 2
    return "\n\n".join(blocks) + "\n"


def generate(root: Path, skills: int, files: int = 0, size: int = 0) -> Path:
    """Writes `root/skills/NAME/`. File counts and sizes vary unless they are given."""
    rng = random.Random(1)
    letters = string.ascii_lowercase
    words = ["".join(rng.choices(letters, k=rng.randint(2, 9))) for _ in range(800)]
    texts = [prose(rng, words, size or rng.randint(1000, 20000)) for _ in range(100)]
    for number in range(skills):
        folder = root / "skills" / f"skill-{number}"
        count = files - 1 if files else rng.choice([0, 0, 1, 3, 6, 12])
        paths = [
            f"references/part-{n}.md" if n % 3 < 2 else f"scripts/step-{n}.py"
            for n in range(count)
        ]
        head = f"name: {folder.name}\ndescription: {' '.join(rng.choices(words, k=40))}"
        links = "".join(f"- [Part]({path})\n" for path in paths)
        pages = {path: rng.choice(texts) for path in paths}
        pages["SKILL.md"] = f"---\n{head}\n---\n{rng.choice(texts)}\n{links}"
        for path, text in pages.items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text)
    return root
