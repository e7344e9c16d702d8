name: living-memory
description: Report agent memory that is stale, cannot load or has expired. Fails the build only if asked to.
branding:
  icon: archive
  color: blue

inputs:
  project:
    description: The project's folder, relative to the workspace.
    default: .
  checks:
    description: The checks to run, separated by commas or white space. Empty runs all.
    default: ""
  strict:
    description: With true, a warning or an error fails the step. If you set since, only new warnings count.
    default: "false"
  since:
    description: Only findings that are new since this revision are annotated. Empty takes the base of a pull request or merge queue.
    default: ""
  junit-file:
    description: Where to write the JUnit report. Empty writes none.
    default: living-memory-junit.xml
  json-file:
    description: Where to write the JSON report. Empty writes none.
    default: ""
  sarif-file:
    description: Where to write the SARIF report. Empty writes none.
    default: ""
  html-file:
    description: Where to write the health page. Empty writes none.
    default: ""
  patch-file:
    description: Where to write the repairs as a patch for git apply. Empty writes none.
    default: ""

outputs:
  warnings:
    description: The number of findings. Empty if the checks could not run.
    value: ${{ steps.check.outputs.warnings }}
  new-warnings:
    description: The number of new findings, or of all where there is nothing to compare with.
    value: ${{ steps.check.outputs.new-warnings }}
  junit-file:
    description: The JUnit report's path, if it was written.
    value: ${{ steps.check.outputs.junit-file }}
  json-file:
    description: The JSON report's path, if it was written.
    value: ${{ steps.check.outputs.json-file }}
  sarif-file:
    description: The SARIF report's path, if it was written.
    value: ${{ steps.check.outputs.sarif-file }}
  html-file:
    description: The health page's path, if it was written.
    value: ${{ steps.check.outputs.html-file }}
  patch-file:
    description: The patch's path, if it was written.
    value: ${{ steps.check.outputs.patch-file }}

runs:
  using: composite
  steps:
    # A private environment, built from a copy: the job's Python, its PATH and the workspace stay as they are.
    - id: install
      name: Install living-memory
      shell: bash
      run: |
        home=$(mktemp -d "$RUNNER_TEMP/living-memory.XXXXXX")
        unset PYTHONPATH PYTHONHOME PIP_USER PIP_TARGET PIP_PREFIX
        mkdir "$home/source"
        cp -R "$GITHUB_ACTION_PATH"/{pyproject.toml,README.md,LICENSE,src,hooks,checks,ci-templates} "$home/source"
        for python in python3 python python3.14 python3.13 python3.12 python3.11 python3.10 /usr/bin/python3; do
          "$python" -I -c 'import sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null || continue
          "$python" -I -m venv --clear "$home/venv" || continue
          for ours in "$home/venv/bin/python" "$home/venv/Scripts/python.exe"; do
            if [ -x "$ours" ] && "$ours" -I -m pip install --quiet "${home}/source[cryptography]"; then
              echo "python=$ours" >> "$GITHUB_OUTPUT"
            fi
          done
          break
        done

    - id: check
      name: Check rules and memory
      shell: bash
      env:
        PYTHON: ${{ steps.install.outputs.python }}
        PROJECT: ${{ inputs.project }}
        CHECKS: ${{ inputs.checks }}
        STRICT: ${{ inputs.strict }}
        SINCE: ${{ inputs.since }}
        JUNIT_FILE: ${{ inputs.junit-file }}
        JSON_FILE: ${{ inputs.json-file }}
        SARIF_FILE: ${{ inputs.sarif-file }}
        HTML_FILE: ${{ inputs.html-file }}
        PATCH_FILE: ${{ inputs.patch-file }}
      run: |
        status=1
        if [ -z "$PYTHON" ]; then
          echo "::warning title=living-memory::Not installed, so nothing was checked. It needs Python 3.10 or newer and a package index."
        elif "$PYTHON" -I -m living_memory.hooks.github_action; then
          status=0
        fi
        case "$STRICT" in true | True | TRUE) exit "$status" ;; esac
