# A reviewer starts this job by hand. It repairs the memory that the branch made stale, and pushes one commit to it.
# It reads the branch's files and runs none of them. It needs GitLab 18.4, and "Allow Git push requests to the
# repository" under the project's job token permissions.
# Set the variable LIVING_MEMORY_SOURCE to git+https://HOST/PATH.git@REVISION.
living-memory-repair:
  stage: test
  image: python:3.13
  needs: []
  when: manual
  allow_failure: true
  rules:
    # Drop the next two rules in a project that has no merge request pipelines, or this job would start some.
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    # A push to a branch with a merge request would otherwise start a second pipeline.
    - if: $CI_OPEN_MERGE_REQUESTS && $CI_PIPELINE_SOURCE == "push"
      when: never
    - if: $CI_COMMIT_BRANCH && $CI_COMMIT_BRANCH != $CI_DEFAULT_BRANCH
  variables:
    GIT_DEPTH: 0
  # Empty, so that the pipeline's own defaults do not run in this image.
  services: []
  cache: []
  before_script: []
  after_script: []
  script:
    - |
      base="${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-origin/$CI_DEFAULT_BRANCH}}"
      if [ "${CI_MERGE_REQUEST_SOURCE_PROJECT_ID:-$CI_PROJECT_ID}" != "$CI_PROJECT_ID" ]; then
        echo "This job cannot push to a fork. Fetch the target branch, run 'living-memory fix --since $base' in the project's folder, and push the result."
        exit 0
      fi
      home=$(mktemp -d)
      python3 -I -m venv "$home" # Without -I, a venv.py in the branch would run.
      "$home/bin/pip" install --quiet "${LIVING_MEMORY_SOURCE:?is not set}"
      # A merged results pipeline starts on a merge commit, which must not be pushed.
      git -c core.hooksPath=/dev/null checkout --quiet --force --detach "${CI_MERGE_REQUEST_SOURCE_BRANCH_SHA:-HEAD}"
      cd "${LIVING_MEMORY_PROJECT:-.}"
      # Line ends can make a fresh checkout look modified, so only what fix changes is committed.
      git add --update .
      before=$(git write-tree)
      "$home/bin/living-memory" fix --project . --since "$base" || touch "$home/failed"
      git add --update .
      git diff --cached --name-only --no-renames --relative -z "$before" > "$home/repaired"
      if [ -s "$home/repaired" ]; then
        git --literal-pathspecs -c core.hooksPath=/dev/null -c user.name=living-memory -c user.email=living-memory@example.invalid \
          commit --quiet -m "Repair stale references in memory" --pathspec-from-file="$home/repaired" --pathspec-file-nul
        git -c core.hooksPath=/dev/null push "$CI_REPOSITORY_URL" "HEAD:refs/heads/${CI_MERGE_REQUEST_SOURCE_BRANCH_NAME:-$CI_COMMIT_BRANCH}"
      fi
      # Last, because fix can fail on one finding and still repair the others.
      test ! -e "$home/failed"
