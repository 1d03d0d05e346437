# A GitHub Actions job around gate.sh, for a runner that has stint installed. Any other CI needs the same two commands.
name: performance
on: pull_request
permissions:
  contents: read
jobs:
  compare:
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # the merge commit, and its first parent: the base branch
      - run: ci/gate.sh HEAD^ make build/benchmarks --threshold 2%
      - if: always()
        run: cat performance.md >> "$GITHUB_STEP_SUMMARY"
