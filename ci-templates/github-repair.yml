# A reviewer adds the label fix-memory to a pull request. This then repairs the memory that the request made stale,
# and pushes one commit to its branch. It reads the request's files and runs none of them.
name: living-memory repair

on:
  pull_request:
    types: [labeled]

permissions: {}

env:
  # Where living-memory comes from, as git+https://HOST/PATH.git@REVISION.
  LIVING_MEMORY_SOURCE: ${{ vars.LIVING_MEMORY_SOURCE }}

jobs:
  repair:
    name: Repair stale memory
    if: github.event.label.name == 'fix-memory'
    runs-on: ubuntu-latest
    permissions:
      contents: write # to push the commit
    env:
      # The token cannot write for a fork or for Dependabot.
      CAN_PUSH: ${{ github.event.pull_request.head.repo.full_name == github.repository && github.event.pull_request.user.login != 'dependabot[bot]' }}
    defaults:
      run:
        working-directory: .
    steps:
      - name: Say what to run instead
        if: env.CAN_PUSH != 'true'
        working-directory: ${{ runner.temp }}
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        run: |
          advice="This job cannot push to that branch. Fetch the base branch, run 'living-memory fix --since $BASE' in the project's folder, and push the result."
          echo "::notice title=living-memory::$advice"
          echo "$advice" >> "$GITHUB_STEP_SUMMARY"

      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        if: env.CAN_PUSH == 'true'
        with:
          ref: ${{ github.event.pull_request.head.sha }}
          fetch-depth: 0
          persist-credentials: false

      - name: Repair
        if: env.CAN_PUSH == 'true'
        run: |
          home="$RUNNER_TEMP/living-memory"
          python3 -I -m venv "$home" # Without -I, a venv.py in the request would run.
          "$home/bin/pip" install --quiet "${LIVING_MEMORY_SOURCE:?is not set}"
          # Line ends can make a fresh checkout look modified, so only what fix changes is committed.
          git add --update .
          before=$(git write-tree)
          "$home/bin/living-memory" fix --project . --since "origin/$GITHUB_BASE_REF" || touch "$home/failed"
          git add --update .
          git diff --cached --name-only --no-renames --relative -z "$before" > "$home/repaired"

      - name: Push
        if: env.CAN_PUSH == 'true'
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          repaired="$RUNNER_TEMP/living-memory/repaired"
          if [ ! -s "$repaired" ]; then exit 0; fi
          git --literal-pathspecs -c core.hooksPath=/dev/null -c user.name=living-memory -c user.email=living-memory@example.invalid \
            commit --quiet -m "Repair stale references in memory" --pathspec-from-file="$repaired" --pathspec-file-nul
          git -c core.hooksPath=/dev/null -c credential.helper='!gh auth git-credential' push origin "HEAD:refs/heads/$GITHUB_HEAD_REF"

      # Last, because fix can fail on one finding and still repair the others.
      - name: Fail if fix did
        if: env.CAN_PUSH == 'true'
        run: test ! -e "$RUNNER_TEMP/living-memory/failed"
