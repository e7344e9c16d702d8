"""stale_references on random histories with branches and merges, against a slow and plain oracle."""

import random
from functools import cache
from typing import NamedTuple

import pytest
from naming_story import code, findings

from living_memory.git import commits as index
from story import Repo, rounds

NAMES = "abcd"


class State(NamedTuple):
    parents: tuple[int, ...]
    folders: tuple[str, ...]
    """For each name, where its file is: `lib`, `core` or nowhere."""
    named: tuple[bool, ...]
    """For each name, whether AGENTS.md has its path in `lib`. A make target of that name goes along."""


def random_history(seed):
    """Parents first. Gives the commits, and the tips that the branches had along the way."""
    chance = random.Random(seed)
    commits, branches = [State((), ("lib", "lib", "lib", ""), (True, False, False, False))], [0, 0, 0]
    for _ in range(30):
        ours, theirs = chance.sample(range(len(branches)), 2)
        here, there = branches[ours], branches[theirs]
        if chance.random() < 0.35 and there not in ancestors(commits, here):
            commits.append(merged(commits, here, there, chance))
        else:
            commits.append(edited(commits[here], chance)._replace(parents=(here,)))
        branches[ours] = len(commits) - 1
    return commits, [*chance.sample(range(len(commits)), 2), *branches]


def edited(state, chance):
    folders, named = list(state.folders), list(state.named)
    for _ in range(chance.choice((1, 1, 2))):
        at = chance.randrange(len(NAMES))
        if chance.random() < 0.5:
            named[at] = not named[at]
        else:
            folders[at] = chance.choice([folder for folder in ("lib", "core", "") if folder != folders[at]])
    return State((), tuple(folders), tuple(named))


def merged(commits, here, there, chance):
    """As git would, but a conflict goes to either side, and now and then so does a change without one."""
    base = commits[max(ancestors(commits, here) & ancestors(commits, there))]

    def pick(old, ours, theirs):
        is_open = old not in (ours, theirs) or chance.random() < 0.1
        return chance.choice((ours, theirs)) if is_open else ours if theirs == old else theirs

    sides = zip(base[1:], commits[here][1:], commits[there][1:], strict=True)
    return State((here, there), *(tuple(map(pick, *side)) for side in sides))


def ancestors(commits, at, may_pass=lambda at: True):
    found, waiting = set(), [at]
    while waiting:
        if (at := waiting.pop()) not in found and may_pass(at):
            found.add(at)
            waiting += commits[at].parents
    return found


def build(root, commits, *, flipped):
    """Gives the repository and its commits' ids. `flipped` makes each merge go the other way."""
    repo, script = Repo.create(root), []
    for mark, (parents, folders, named) in enumerate(commits, 1):
        files = {f"{folder}/{name}.ts": code(name) for name, folder in zip(NAMES, folders, strict=True) if folder}
        files["AGENTS.md"] = "".join(f"- See `lib/{name}.ts`.\n" for name, on in zip(NAMES, named, strict=True) if on)
        files["CLAUDE.md"] = "".join(f"- Run `make {name}`.\n" for name, on in zip(NAMES, named, strict=True) if on)
        files["Makefile"] = "".join(f"{name}:\n" for name, at in zip(NAMES, folders, strict=True) if at == "lib")
        script.append(f"commit refs/heads/c{mark}\nmark :{mark}\ncommitter T <t@example.invalid> 1767000000 +0000\n")
        script.append(f"data 3\n{mark:03}\n")
        script += [f"{'merge' if n else 'from'} :{at + 1}\n" for n, at in enumerate(parents[:: -1 if flipped else 1])]
        script += ["deleteall\n", *(f"M 644 inline {path}\ndata {len(text)}\n{text}\n" for path, text in files.items())]
    repo.git("fast-import", "--quiet", stdin="".join(script).encode())
    return repo, repo.git("rev-parse", *(f"c{mark + 1}" for mark in range(len(commits)))).split()


def oracle(commits, head, at, ids):
    """For one name at one commit: whether memory held it while it resolved, and the commits that may be blamed."""

    def has(commit):
        return commits[commit].folders[at] == "lib"

    @cache
    def depth(commit):
        return 1 + max(map(depth, commits[commit].parents), default=0)

    history = ancestors(commits, head)
    stays_absent = ancestors(commits, head, lambda commit: not has(commit))
    losing = {commit for commit in stays_absent if any(map(has, commits[commit].parents))}
    blamed = {commit for commit in losing if all(map(has, commits[commit].parents))} or losing
    newest_first = sorted(blamed, key=lambda commit: (depth(commit), ids[commit]), reverse=True)
    return any(has(commit) and commits[commit].named[at] for commit in history), newest_first


def expected(commits, head, at, ids):
    """By reference, the commit and the replacement of each finding for that name."""
    held, blamed = oracle(commits, head, at, ids)
    if not blamed or commits[head].folders[at] == "lib" or not commits[head].named[at]:
        return {}
    found = {f"make {NAMES[at]}": (ids[blamed[0]], None)} if held else {}
    moves = [commit for commit in blamed if commits[commit].folders[at] == commits[head].folders[at] == "core"]
    if held or (moves and not commits[moves[0]].named[at]):
        found[f"lib/{NAMES[at]}.ts"] = (ids[moves[0]], f"core/{NAMES[at]}.ts") if moves else (ids[blamed[0]], None)
    return found


@pytest.mark.parametrize("flipped", [False, True])
@pytest.mark.parametrize("seed", range(rounds(3, thoroughly=12)))
def test_the_findings_are_the_oracles_whichever_way_the_merges_went(tmp_path, monkeypatch, seed, flipped):
    monkeypatch.setattr(index, "WORTH_SAVING", 1)  # Each checkout finds the cache of the one before.
    commits, heads = random_history(seed)
    repo, ids = build(tmp_path, commits, flipped=flipped)
    for head in heads:
        repo.git("checkout", "-q", ids[head])
        wanted = dict(item for at in range(len(NAMES)) for item in expected(commits, head, at, ids).items())
        found = {item["reference"]: (item["commit"], item["replacement"]) for item in findings(repo)}
        assert found == wanted
