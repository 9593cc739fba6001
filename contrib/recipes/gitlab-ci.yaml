# A merge-request check for GitLab CI, on a runner that has custody installed.
custody:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0" # what a suspended owner last applied
  script:
    - custody check "$CI_MERGE_REQUEST_DIFF_BASE_SHA..HEAD"
