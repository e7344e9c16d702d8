import json
import os
import re
import subprocess
from pathlib import Path

import jsonschema
import junitparser
import pytest
from markdown_it import MarkdownIt

from living_memory.reports import FORMATS
from living_memory.text import shell
from story import SIX, Repo, row, tell_shop

HOSTILE = [
    "::error::boom",
    "##[error]boom",
    "a%0Ab,c:d",
    "<img src=x onerror=alert(1)>&amp;]]>",
    "**b** [l](x) `c` | @team www.example.com",
    "line\n::error::x\r\x1b[31m\u202e\ufffe",
    "bytes\udcff",
    "$(touch pwned); `touch pwned` 'q' \"r\" \\",
    "-dash",
]


@pytest.fixture
def hostile(repo):
    for name in HOSTILE:
        repo.write(f".aioson/rules/sub/{name}.md")
    repo.rule("used")
    repo.write(".claude/rules/glob.md", "---\npaths: $(touch pwned)/##[x]/**\n---\n")
    repo.load("used")
    repo.close(*SIX, "a'b$(touch pwned)")
    repo.load("used")
    repo.distill(*SIX)
    repo.distill("a'b$(touch pwned)", state="failed", error_phase="\n::error::", error_message="##[error]")
    for number, name in enumerate(HOSTILE):
        repo.promote(f"l{number}", "gone", title=name.encode("utf-8", "surrogateescape"))
    repo.store(row("##[error]<b>", "2025-01-01"))
    return repo


def junit_cases(text):
    return [case for suite in junitparser.JUnitXml.fromstring(text.encode()) for case in suite]


def test_json(shop):
    report = shop.report()
    assert (report["schemaVersion"], report["ok"], report["failedCount"]) == (1, True, 3)
    assert report["checks"][0] == {
        "id": "living-memory:rule_staleness",
        "severity": "warning",
        "status": "warn",
        "summary": "1 stale rule",
        "params": {"window": 5},
        "notes": [],
        "findings": [
            {
                "subject": "rule:unused",
                "reason": "not_loaded",
                "message": "Rule 'unused' has 0 rule_loaded events in last 5 features.",
                "hint": 'living-memory archive rule:unused --reason="no load in the last 5 features"',
                "path": ".aioson/rules/unused.md",
                "line": 1,
                "fingerprint": "454f8a8ae88133e30cc7fb1c44778788",
                **dict.fromkeys(("reference", "commit", "replacement", "new")),
            }
        ],
        "unjudged": [],
        "ignored": [],
    }


def test_junit_has_a_case_a_subject_under_the_same_name_passing_or_not(shop):
    cases = {(case.classname, case.name): case for case in junit_cases(shop.ok("check", "--format", "junit"))}
    (failure,) = cases["living-memory:rule_staleness", "rule:unused"].result
    assert (type(failure), failure.type) == (junitparser.Failure, "warning")
    assert "0 rule_loaded events" in failure.text
    assert "living-memory archive rule:unused" in failure.text
    assert cases["living-memory:rule_staleness", "rule:used"].is_passed
    assert cases["living-memory:ttl_archival", "ttl_archival"].is_skipped
    shop.load("unused")
    assert {(case.classname, case.name) for case in junit_cases(shop.ok("check", "--format", "junit"))} == set(cases)


def test_junit_warnings_as_skips(shop):
    text = shop.ok("check", "--format", "junit", "--junit-warnings", "skipped")
    assert "<failure" not in text
    assert sum(case.is_skipped for case in junit_cases(text)) == 5


def test_rows_that_share_an_id_keep_distinct_names_and_fingerprints(repo):
    repo.store(*[row("twin", "2025-01-01")] * 2)
    assert len({case.name for case in junit_cases(repo.ok("check", "--only=ttl_archival", "--format=junit"))}) == 2
    assert len({issue["fingerprint"] for issue in json.loads(repo.ok("check", "--format=gitlab"))}) == 2


def test_fingerprints_survive_time_and_moved_lines(shop):
    def marks():
        return [issue["fingerprint"] for issue in json.loads(shop.ok("check", "--format", "gitlab"))]

    before = marks()
    shop.write(".aioson/context/features.md", "\n\n" + shop.read(".aioson/context/features.md"))
    shop.wait(3)
    assert marks() == before


def test_one_run_writes_every_format_with_paths_from_the_repositorys_root(repo):
    project = tell_shop(Repo(repo / "apps/shop"))
    reports = [f"--report={name}=out/{name}" for name in FORMATS]
    repo.now = project.now
    text = repo.ok("check", "apps/shop", *reports)
    assert repo.read("out/text") == text
    assert "aioson memory:archive apps/shop --id=learning:lost" in text
    assert "record distillation three --project apps/shop" in text
    path = "apps/shop/.aioson/rules/unused.md"
    assert json.loads(repo.read("out/gitlab"))[0]["location"] == {"path": path, "lines": {"begin": 1}}
    for name in ("json", "junit", "github", "sarif"):
        assert path in repo.read(f"out/{name}")
    assert Repo(project / ".aioson/rules", project.now).findings() == project.findings()


def test_an_error_reaches_every_format(repo):
    repo.write(".aioson/runtime/aios.sqlite", "garbage" * 99)
    for name in FORMATS:
        assert "cannot be read" in repo.ok("check", "--format", name)


def test_an_unwritable_report_does_not_stop_the_others(shop):
    done = shop.run("check", "--report=json=.gitignore/x", "--report=junit=ok.xml")
    assert (done.code, "json report was not written" in done.err, (shop / "ok.xml").exists()) == (0, True, True)


def test_a_hook_lists_ten_findings_and_no_idle_check(repo):
    repo.store(*(row(f"n{number}", "2025-01-01") for number in range(13)))
    lines = repo.ok("hook", "--dry-run").splitlines()
    assert sum("Entry" in line for line in lines) == 10
    assert "  ... and 3 more. To list them all: living-memory check --all" in lines
    assert not any("SKIP" in line for line in lines)


@pytest.mark.parametrize(("entries", "all_listed"), [(40, True), (16_000, False)])
def test_the_summary_lists_everything_within_its_limit(repo, entries, all_listed):
    repo.store(*(row(f"n{number}", "2025-01-01") for number in range(entries * 2)))
    page = repo.ok("check", "--format", "markdown")
    missing = re.search(r"(\d+) more findings do not fit", page)
    assert (len(page.encode()) < 1024 * 1024, not missing) == (True, all_listed)
    assert page.count("\n- Entry") + (int(missing[1]) if missing else 0) == entries * 2


def test_sarif_is_valid(hostile, need):
    schema = json.loads(Path(need(os.environ.get("SARIF_SCHEMA"), "SARIF_SCHEMA")).read_text())
    document = json.loads(hostile.ok("check", "--format", "sarif"))
    jsonschema.validate(document, schema)
    assert len(document["runs"][0]["results"]) == len(hostile.findings())


@pytest.mark.parametrize("name", FORMATS)
def test_no_format_carries_a_command_or_a_control_character_into_a_log(hostile, name):
    text = hostile.ok("check", "--format", name)
    assert "##[" not in text
    assert not re.search("[\x00-\x09\x0b-\x1f\u202e\ufffe]", text)
    commands = [line for line in text.split("\n") if line.lstrip().startswith("::")]
    assert len(commands) == (len(hostile.findings()) if name == "github" else 0)


def test_hostile_names_stay_text(hostile):
    names = {f"rule:sub/{name}" for name in HOSTILE}
    assert names <= {subject for subject, _ in hostile.findings()}
    assert "rule:sub/<img src=x onerror=alert(1)>&amp;]]>" in {
        case.name for case in junit_cases(hostile.ok("check", "--format", "junit"))
    }
    assert "file=.aioson/rules/sub/a%250Ab%2Cc%3Ad.md,line=1," in hostile.ok("check", "--format", "github")
    page = MarkdownIt("commonmark").enable("table").render(hostile.ok("check", "--format", "markdown"))
    own = {
        "h2",
        "h3",
        "table",
        "thead",
        "tbody",
        "tr",
        "th",
        "td",
        "code",
        "pre",
        "ul",
        "li",
        "p",
        "details",
        "summary",
    }
    assert set(re.findall(r"<(\w+)", page)) <= own
    assert "**b** [l](x) `c` | @team" in page


def test_hints_work_when_pasted(hostile):
    text = hostile.ok("check", "--all")
    script = "aioson() { :; }; sqlite3() { :; }; set -e\n" + "\n".join(re.findall(r"^    (.*)", text, re.M))
    assert hostile.spawn("bash", "-c", script).code == 0
    assert hostile.check("rule_staleness")["findings"] == []
    assert not (hostile / "pwned").exists()


@pytest.mark.parametrize("word", HOSTILE)
def test_a_quoted_word_comes_back_exactly(word):
    assert subprocess.check_output(["bash", "-c", f"printf %s {shell(word)}"]) == os.fsencode(word)


@pytest.mark.parametrize(
    ("text", "goes_above"),
    [
        ("```sh\nls\npython tools/draw.py \\\n  --out a.png\n```\n", True),
        ("> ```sh\n> python tools/draw.py\n> ```\n", True),
        ("## About `tools/draw.py`\n", True),
        ("[drawing]: tools/draw.py\n", True),
        ("Run `tools/draw.py`.\n", False),
    ],
)
def test_the_hint_puts_the_ignore_comment_where_it_breaks_nothing(repo, text, goes_above):
    repo.write("tools/draw.py", "draw\n")
    repo.write("tools/other.py", "other\n")
    repo.write("AGENTS.md", text)
    repo.commit()
    repo.git("rm", "-q", "tools/draw.py")
    repo.commit()
    (finding,) = repo.check("stale_references")["findings"]
    assert ("above" in finding["hint"]) is goes_above
    quote = "> " if text.startswith(">") else ""
    repo.write("AGENTS.md", f"{quote}<!-- living-memory: ignore -->\n{text}")
    assert repo.check("stale_references")["findings"] == []
