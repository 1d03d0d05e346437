# A GitHub Actions job, for a runner that has stint installed. It fails on a regression, and posts the table.
name: performance
on: pull_request
permissions:
  contents: read
  pull-requests: write
jobs:
  compare:
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2 # the merge commit, and its first parent: the base branch
          persist-credentials: false
          # With submodules, add `submodules: recursive` and make the depth 0, so that both sides' commits are there.
      - run: stint compare --git HEAD^ HEAD --build make build/benchmarks --threshold 2% -o performance.md
      - if: always() && hashFiles('performance.md') != ''
        run: cat performance.md >> "$GITHUB_STEP_SUMMARY"
      # The token of a pull request from a fork cannot write, so there the summary is all.
      - if: always() && hashFiles('performance.md') != '' && github.event.pull_request.head.repo.full_name == github.repository
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.pull_request.number }}
        run: gh pr comment "$NUMBER" --body-file performance.md
