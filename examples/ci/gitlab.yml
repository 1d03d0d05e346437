# A GitLab job, for a runner that has stint installed. It fails on a regression, and posts the table.
# The job's own token cannot comment, so COMMENT_TOKEN is a masked variable that holds an access token with the scope `api`.
performance:
  rules:
    - if: $CI_PIPELINE_SOURCE == "merge_request_event"
  variables:
    GIT_DEPTH: "0" # a shallow clone may lack the base
    # With submodules, add `GIT_SUBMODULE_STRATEGY: recursive`.
  script:
    - stint compare --git "$CI_MERGE_REQUEST_DIFF_BASE_SHA" HEAD --build make build/benchmarks --threshold 2% -o performance.md
  after_script:
    - |
      if [ -f performance.md ] && [ -n "$COMMENT_TOKEN" ]; then
        curl --fail --silent --show-error --header "PRIVATE-TOKEN: $COMMENT_TOKEN" --data-urlencode body@performance.md \
          "$CI_API_V4_URL/projects/$CI_MERGE_REQUEST_PROJECT_ID/merge_requests/$CI_MERGE_REQUEST_IID/notes"
      fi
  artifacts:
    when: always
    paths: [performance.md]
