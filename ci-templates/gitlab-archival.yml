# A hook never edits a tracked file. This archives expired entries, rules and notes as a merge request.
# It runs in scheduled pipelines once the masked variable LIVING_MEMORY_TOKEN holds a project access token
# with the Developer role and the write_repository scope.
# Set the variable LIVING_MEMORY_SOURCE to git+https://HOST/PATH.git@REVISION.
living-memory-archival:
  stage: test
  image: python:3.13
  needs: []
  allow_failure: true
  rules:
    - if: $CI_PIPELINE_SOURCE == "schedule" && $LIVING_MEMORY_TOKEN
  variables:
    GIT_DEPTH: 0
  # Empty, so that the pipeline's own defaults do not run in this image.
  services: []
  cache: []
  before_script: []
  after_script: []
  script:
    - |
      home=$(mktemp -d)
      python3 -I -m venv "$home"
      "$home/bin/pip" install --quiet "${LIVING_MEMORY_SOURCE:?is not set}" cryptography
      cd "${LIVING_MEMORY_PROJECT:-.}"
      "$home/bin/living-memory" archive --expired --project .
      git add --update .
      # --force, because an ignored archive left out of the commit would lose what went into it.
      for store in .toon-memory/memory .opencode/memory .living-memory/archive .aioson/rules/_archived; do
        if [ -d "$store" ]; then git add --all --force "$store"; fi
      done
      if ! git diff --cached --quiet; then
        git -c user.name=living-memory -c user.email=living-memory@example.invalid commit --quiet -m "Archive expired memory"
        git -c credential.helper= -c credential.helper='!f() { echo username=living-memory; echo "password=$LIVING_MEMORY_TOKEN"; }; f' \
          push --force -o merge_request.create -o merge_request.remove_source_branch \
          "$CI_PROJECT_URL.git" HEAD:refs/heads/living-memory/archive
      fi
