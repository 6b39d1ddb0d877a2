# Verifies the headers of a pull request against its base. Copy it to the repository that has the headers, and set
# the variables that docs/ci.md lists. It compiles and runs the proposed code, so it must never get a secret.
name: kfcheck pull request

on: pull_request

permissions:
  contents: read

concurrency:
  group: kfcheck-${{ github.ref }}
  cancel-in-progress: true

jobs:
  verify:
    if: vars.KFCHECK_HEADERS != ''
    runs-on: ubuntu-24.04
    timeout-minutes: 40
    permissions:
      contents: read
      security-events: write
    env:
      HEADERS: ${{ vars.KFCHECK_HEADERS }}
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          repository: ${{ vars.KFCHECK_REPOSITORY || github.repository }}
          ref: ${{ vars.KFCHECK_REF }}
          path: .kfcheck
          persist-credentials: false
      - uses: ./.kfcheck/.github/actions/install
      - name: Verify
        # The checkout is the merge of the pull request, so its first parent is the base.
        run: |
          git worktree add --detach "$RUNNER_TEMP/base" HEAD^1
          kfcheck verify --headers "$HEADERS" --against "$RUNNER_TEMP/base/$HEADERS" --time 2m \
            --junit kfcheck-out/report.xml --sarif kfcheck-out/report.sarif --markdown kfcheck-out/report.md
      - if: ${{ !cancelled() && hashFiles('kfcheck-out/report.md') != '' }}
        run: cat kfcheck-out/report.md >>"$GITHUB_STEP_SUMMARY"
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: kfcheck-out
          path: kfcheck-out
      - if: ${{ !cancelled() && hashFiles('kfcheck-out/report.sarif') != '' }}
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: kfcheck-out/report.sarif
          category: kfcheck
