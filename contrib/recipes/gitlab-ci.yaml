# A merge-request check for GitLab CI, on a runner that has custody, curl and jq installed. With a project
# access token of the scope `api` in the masked variable CUSTODY_GITLAB_TOKEN, it keeps one comment up to date.
custody:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0" # what a suspended owner last applied
  script:
    - |
      status=0
      comment=$(custody check "$CI_MERGE_REQUEST_DIFF_BASE_SHA..HEAD" --format markdown) || status=$?
      printf '%s\n' "$comment"
      if [ -n "${CUSTODY_GITLAB_TOKEN:-}" ] && [ -n "$comment" ]; then
        api() { curl -fsS -H "PRIVATE-TOKEN: $CUSTODY_GITLAB_TOKEN" "$@"; }
        notes=$CI_API_V4_URL/projects/$CI_MERGE_REQUEST_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes
        own=$(api "$notes?per_page=100&sort=asc" | jq -r --argjson me "$(api "$CI_API_V4_URL/user" | jq .id)" \
          'map(select(.author.id == $me and (.body | startswith("## custody:"))))[0].id // empty')
        printf '%s' "$comment" |
          api -o /dev/null -X "$([ -n "$own" ] && echo PUT || echo POST)" --data-urlencode body@- "$notes${own:+/$own}"
      fi
      exit $status
