# A pull-request check for GitHub Actions, on a runner that has custody and gh installed. Copy it into the
# workflows directory. On Gitea or Forgejo, drop the last step: the daemon comments there.
name: custody
on: pull_request
permissions:
  contents: read
  pull-requests: write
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
        run: custody check "$BASE...HEAD" --format markdown | tee "$RUNNER_TEMP/custody.md" | tee -a "$GITHUB_STEP_SUMMARY"
      - name: Comment, or edit the comment
        # A fork's workflow gets a token that cannot write.
        if: ${{ !cancelled() && !github.event.pull_request.head.repo.fork }}
        env:
          GH_TOKEN: ${{ github.token }}
          NUMBER: ${{ github.event.number }}
        run: gh pr comment "$NUMBER" --edit-last --create-if-none --body-file "$RUNNER_TEMP/custody.md"
