# Reports stale rules and memory on every pull request. It never fails the build.
name: living-memory

on:
  pull_request:
  merge_group:
  push:
    branches: [main, master] # your default branch
  workflow_dispatch:

permissions: {}

env:
  # Where living-memory comes from, as git+https://HOST/PATH.git@REVISION.
  LIVING_MEMORY_SOURCE: ${{ vars.LIVING_MEMORY_SOURCE }}

jobs:
  living-memory:
    name: living-memory
    runs-on: ubuntu-latest
    permissions:
      contents: read
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false

      # The action does the same in one line, but `uses:` cannot take its source from a variable.
      - name: Check rules and memory
        working-directory: .
        env:
          QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
        run: |
          home="$RUNNER_TEMP/living-memory"
          if python3 -I -m venv "$home" && "$home/bin/pip" install --quiet "$LIVING_MEMORY_SOURCE" cryptography &&
            [ -x "$home/bin/living-memory" ]; then
            "$home/bin/living-memory" check --project . --format github \
              --since "${QUEUE_BASE:-${GITHUB_BASE_REF:+origin/$GITHUB_BASE_REF}}" \
              --report "markdown=$GITHUB_STEP_SUMMARY" \
              --report "junit=$home/reports/living-memory-junit.xml" \
              --report "patch=$home/reports/living-memory.patch" \
              --report "html=$home/reports/living-memory.html"
          else
            echo "::warning title=living-memory::Not installed, so nothing was checked. Set LIVING_MEMORY_SOURCE to git+https://HOST/PATH.git@REVISION."
          fi

      - uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        continue-on-error: true
        with:
          name: living-memory
          path: ${{ runner.temp }}/living-memory/reports
          if-no-files-found: ignore
