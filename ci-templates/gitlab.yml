# Reports stale rules and memory in the merge request's test and Code Quality widgets. It never fails the pipeline.
# Set the variable LIVING_MEMORY_SOURCE to git+https://HOST/PATH.git@REVISION.
living-memory:
  stage: test
  image: python:3.13
  needs: []
  allow_failure: true
  rules:
    # Drop the next two rules in a project that has no merge request pipelines, or this job would start some.
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
    # A push to a branch with a merge request would otherwise start a second pipeline.
    - if: $CI_OPEN_MERGE_REQUESTS && $CI_PIPELINE_SOURCE == "push"
      when: never
    - if: $CI_COMMIT_BRANCH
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
      "$home/bin/living-memory" check --project "${LIVING_MEMORY_PROJECT:-.}" \
        --since "${CI_MERGE_REQUEST_TARGET_BRANCH_SHA:-${CI_MERGE_REQUEST_DIFF_BASE_SHA:-}}" \
        --report junit=living-memory-junit.xml \
        --report gitlab=living-memory-quality.json \
        --report patch=living-memory.patch \
        --report html=living-memory.html
  artifacts:
    when: always
    paths:
      - living-memory.html
      - living-memory.patch
      - living-memory-junit.xml
      - living-memory-quality.json
    reports:
      junit: living-memory-junit.xml
      codequality: living-memory-quality.json
