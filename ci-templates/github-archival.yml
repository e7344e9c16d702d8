# A hook never edits a tracked file. This archives expired entries, rules and notes weekly, as a pull request.
# It needs "Allow GitHub Actions to create and approve pull requests" in the repository's settings.
name: living-memory archival

on:
  schedule:
    - cron: 17 5 * * 1
  workflow_dispatch:

permissions: {}

concurrency: living-memory-archival

env:
  # Where living-memory comes from, as git+https://HOST/PATH.git@REVISION.
  LIVING_MEMORY_SOURCE: ${{ vars.LIVING_MEMORY_SOURCE }}

jobs:
  archive:
    name: Propose the archival pass
    runs-on: ubuntu-latest
    permissions:
      contents: write # to push the branch
      pull-requests: write # to open the pull request
    defaults:
      run:
        working-directory: .
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0
          persist-credentials: false

      - name: Archive what is due
        env:
          TOON_MEMORY_KEY: ${{ secrets.TOON_MEMORY_KEY }}
        run: |
          python3 -I -m venv "$RUNNER_TEMP/living-memory"
          "$RUNNER_TEMP/living-memory/bin/pip" install --quiet "${LIVING_MEMORY_SOURCE:?is not set}" cryptography
          "$RUNNER_TEMP/living-memory/bin/living-memory" archive --expired --project .

      - name: Open a pull request
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          git add --update .
          # --force, because an ignored archive left out of the commit would lose what went into it.
          for store in .toon-memory/memory .opencode/memory .living-memory/archive .aioson/rules/_archived; do
            if [ -d "$store" ]; then git add --all --force "$store"; fi
          done
          if git diff --cached --quiet; then exit 0; fi
          git -c user.name=living-memory -c user.email=living-memory@example.invalid commit --quiet -m "Archive expired memory"
          branch=living-memory/archive
          git -c credential.helper='!gh auth git-credential' push --force origin "HEAD:refs/heads/$branch"
          if [ -z "$(gh pr list --head "$branch" --json number --jq '.[].number')" ]; then
            gh pr create --head "$branch" --title "Archive expired memory" --body "Everything moves to an archive byte for byte, and living-memory restore brings it back."
          fi
