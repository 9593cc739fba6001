# A pull-request check for GitHub Actions, Gitea Actions or Forgejo Actions, on a runner that has
# custody installed. Copy it into the workflows directory.
name: custody
on: pull_request
permissions:
  contents: read
jobs:
  check:
    runs-on: self-hosted
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # the merge base, and what a suspended owner last applied
      - name: Judge what Flux would do
        env:
          BASE: ${{ github.event.pull_request.base.sha }}
        shell: bash # for pipefail
        run: custody check "$BASE...HEAD" --format markdown | tee -a "$GITHUB_STEP_SUMMARY"
