# Verifies the headers of a pull request against its base. Copy it to .github/workflows/ of the repository that has the
# headers, and fill in `env`. It compiles and runs the proposed code, so it must never get a secret.
#
# Add no `if` to the job: GitHub counts a skipped job as passed, even a required one.
name: kfcheck

on:
  pull_request:
  # A pull request can read only the caches of itself and of its base branch, so kfcheck is built there too.
  push:
    branches: [main, master]

# These stand here because a pull request from a fork gets no repository variables.
env:
  HEADERS: path/to/headers
  KFCHECK_REPOSITORY: owner/kfcheck
  KFCHECK_REF: main

permissions:
  contents: read

concurrency:
  group: kfcheck-${{ github.ref }}
  cancel-in-progress: true

jobs:
  verify:
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      # A private repository needs it to upload SARIF.
      actions: read
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 2
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          repository: ${{ env.KFCHECK_REPOSITORY }}
          ref: ${{ env.KFCHECK_REF }}
          path: .kfcheck
          persist-credentials: false
      - uses: ./.kfcheck/.github/actions/install
      - name: Verify
        # The checkout is the merge of the pull request, so its first parent is the base.
        run: .kfcheck/scripts/verify-change.sh HEAD^1 "$HEADERS"
      - if: ${{ !cancelled() && hashFiles('kfcheck-out/report.sarif') != '' }}
        run: |
          cat kfcheck-out/report.md >>"$GITHUB_STEP_SUMMARY"
          .kfcheck/scripts/new-alerts.sh kfcheck-out/report.sarif >kfcheck-out/alerts.sarif
      - if: ${{ !cancelled() }}
        uses: actions/upload-artifact@v4
        with:
          name: kfcheck-out
          path: kfcheck-out
      - if: ${{ !cancelled() && hashFiles('kfcheck-out/alerts.sarif') != '' }}
        # Code scanning needs a licence in a private repository. The verdict does not depend on it.
        continue-on-error: true
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: kfcheck-out/alerts.sarif
          category: kfcheck
