"""Builds a small bakery's repository, commits a change that outdates its AGENTS.md, and mends that."""

import os
import shlex
import subprocess
import sys
import tempfile
from pathlib import Path

OLD_PROSE = "A refund is queued, and the nightly job pays it out."
NEW_PROSE = "A refund is paid at once, through the bank."
AGENTS = f"""# Bakery

Get every price from `PriceMapper`.

{OLD_PROSE}

Never book more trays than the oven holds.
"""
MENU = """PRICES = {"rye": 450, "bun": 120}


class PriceMapper:
    def price_of(self, bread):
        return PRICES[bread]
"""
OLD_CODE = "queue.put(order)  # The nightly job pays it out."
NEW_CODE = "bank.pay(order)"
TILL = f"""def refund(order):
    {OLD_CODE}
"""
HOOK = "#!/bin/sh\nexec living-memory hook\n"


def run(root: Path, line: str) -> None:
    env = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    env |= {"GIT_CONFIG_GLOBAL": os.devnull, "GIT_CONFIG_NOSYSTEM": "1"}
    env["AI_AGENT"] = "demo"  # The hook gives its leads only to an agent.
    for role in ("AUTHOR", "COMMITTER"):
        env |= {f"GIT_{role}_NAME": "Example", f"GIT_{role}_EMAIL": "example@example.invalid"}
    subprocess.run(shlex.split(line), cwd=root, env=env, check=True, stderr=subprocess.STDOUT)


def say(text: str) -> None:
    print(text, flush=True)


def show(root: Path, line: str) -> None:
    say(f"$ {line}")
    run(root, line)


def replace(path: Path, old: str, new: str) -> None:
    path.write_bytes(path.read_bytes().replace(old.encode(), new.encode()))


def open_the_shop(root: Path) -> None:
    run(root, "git init --quiet")
    for name, text in {"AGENTS.md": AGENTS, "menu.py": MENU, "till.py": TILL}.items():
        (root / name).write_bytes(text.encode())
    run(root, "git add --all")
    run(root, 'git commit -qm "Open the shop"')
    hook = root / ".git/hooks/pre-commit"
    hook.parent.mkdir(exist_ok=True)
    hook.write_bytes(HOOK.encode())
    hook.chmod(0o755)


def outdate_and_mend(root: Path) -> None:
    say("# The repository has an AGENTS.md, two source files and the hook.")
    say("# An agent renames a class, changes how refunds work, and commits. The hook answers.")
    replace(root / "menu.py", "PriceMapper", "PriceTable")
    replace(root / "till.py", OLD_CODE, NEW_CODE)
    show(root, 'git commit -qam "Rename PriceMapper, and pay refunds at once"')

    say("\n# History proves the rename, so `fix` repairs that line.")
    show(root, "living-memory fix")
    run(root, "git add AGENTS.md")

    say("\n# Prose is for the agent to judge. This demo runs no model: it scripts the edit that an agent would make.")
    replace(root / "AGENTS.md", OLD_PROSE, NEW_PROSE)
    show(root, "git --no-pager diff -U0")
    show(root, 'git commit -qam "Bring AGENTS.md up to date"')
    show(root, "living-memory check")


def main(folder: str = "") -> None:
    root = Path(folder or Path(tempfile.mkdtemp(prefix="living-memory-")) / "bakery").resolve()
    if root.exists() and any(root.iterdir()):
        sys.exit(f"{root} is not empty. Give a new folder.")
    root.mkdir(parents=True, exist_ok=True)
    open_the_shop(root)
    outdate_and_mend(root)
    say(f"\nThe example is in {root}. The command is in {Path(sys.executable).parent}.")


if __name__ == "__main__":
    main(*sys.argv[1:2])
