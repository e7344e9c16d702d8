import json
import sys

import pytest
import yaml

from story import ARCHIVE, SHOP_FINDINGS, row


@pytest.mark.parametrize("how", ["wheel", "git"])
def test_installed_outside_the_checkout_it_does_the_main_job(shop, source, install, tmp_path, how):
    if how == "wheel":
        copy = source.clone(tmp_path / "copy")
        assert copy.spawn(sys.executable, "-m", "build", "--outdir", tmp_path / "dist").code == 0
        command = install(next((tmp_path / "dist").glob("*.whl")))
    else:
        source = source.clone(tmp_path / "copy")
        source.git("tag", "v9.0.0")
        command = install(f"git+{source.root.as_uri()}@v9.0.0")
    shop.store(row("old", "2025-01-01"))
    report = json.loads(shop.spawn(command, "hook", "--format=json", f"--report=html={tmp_path}/page.html").out)
    assert {(f["subject"], f["reason"]) for check in report["checks"] for f in check["findings"]} == SHOP_FINDINGS
    assert "id-old" in shop.read(ARCHIVE)
    assert "Memory health" in (tmp_path / "page.html").read_text()

    shop.write(".gitlab-ci.yml")
    shop.spawn(command, "init")
    (entry,) = yaml.safe_load(shop.read(".pre-commit-config.yaml"))["repos"]
    expected = ("local", None) if how == "wheel" else (source.root.as_uri(), "v9.0.0")
    assert (entry["repo"], entry.get("rev")) == expected
    assert "codequality" in shop.read(".gitlab/living-memory.yml")

    shop.write(".toon-memory/memory/data.toon", f"{'0' * 32}:{'0' * 32}:00")
    assert "cryptography extra" in shop.spawn(command, "hook", env={"TOON_MEMORY_KEY": "0" * 64}).out
