"""Steps for stories in which memory names code that then moves."""

import json

CHECK = "stale_references"
ONLY = ("--only", CHECK)


def code(name, lines=30):
    return "".join(f"line {number} of {name.encode().hex()}\n" for number in range(lines))


def start(repo, memory, *paths, **more):
    """`memory` is the text of AGENTS.md, or texts by path."""
    files = {path: code(path) for path in paths} | (memory if isinstance(memory, dict) else {"AGENTS.md": memory})
    for path, text in (files | more).items():
        repo.write(path, text)
    return repo.commit("Start")


def move(repo, old, new):
    (repo / new).parent.mkdir(parents=True, exist_ok=True)
    (repo / old).rename(repo / new)


def remove(repo, *paths):
    repo.git("rm", "-rq", "--", *paths)
    return repo.commit("Tidy")


def findings(repo, *arguments):
    found = repo.check(CHECK, *ONLY, *arguments)
    assert found["status"] != "error", found
    return found["findings"]


def stale(repo):
    return {finding["reference"]: finding["replacement"] for finding in findings(repo)}


def scripts(*names, **more):
    return json.dumps({"scripts": dict.fromkeys(names, "true"), **more})


def tell_a_move(repo):
    start(repo, "# Shop\n\nPrices are in `lib/menu.ts`.\n", "lib/menu.ts")
    move(repo, "lib/menu.ts", "core/menu.ts")
    repo.commit("Gather the core")
    return repo
