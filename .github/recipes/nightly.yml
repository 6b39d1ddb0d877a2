# A night of fuzzing on several machines. Each starts from the merged corpus of the night before, with a seed of its
# own. Copy it to .github/workflows/ of the repository that has the headers, and fill in `env`.
name: kfcheck nightly

on:
  schedule:
    - cron: '17 1 * * *'
  workflow_dispatch:

permissions:
  contents: read

concurrency: kfcheck-nightly

env:
  HEADERS: path/to/headers
  # The accepted findings. Leave it empty for none.
  BASELINE: path/to/accepted.json
  # A hosted job ends after 6 hours, the build included. For more, add shards.
  TIME: 5h
  KFCHECK_REPOSITORY: owner/kfcheck
  KFCHECK_REF: main

jobs:
  fuzz:
    runs-on: ubuntu-24.04
    timeout-minutes: 355
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
    env:
      SHARD: shard-${{ matrix.shard }}
      SEED: ${{ github.run_number }}${{ matrix.shard }}
    steps:
      - uses: actions/checkout@v4
        with:
          persist-credentials: false
      - uses: actions/checkout@v4
        with:
          repository: ${{ env.KFCHECK_REPOSITORY }}
          ref: ${{ env.KFCHECK_REF }}
          path: .kfcheck
          persist-credentials: false
      - uses: ./.kfcheck/.github/actions/install
      - uses: actions/cache/restore@v4
        with:
          path: merged/corpus
          key: kfcheck-corpus-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: kfcheck-corpus-
      - name: Fuzz
        run: |
          mkdir -p merged/corpus "$SHARD"
          mv merged/corpus "$SHARD/"
          kfcheck fuzz --headers "$HEADERS" ${BASELINE:+--baseline "$BASELINE"} --time "$TIME" --seed "$SEED" \
            --corpus "$SHARD/corpus" --out "$SHARD/findings" \
            --json "$SHARD/report.json" --sarif "$SHARD/report.sarif" --markdown "$SHARD/report.md"
      - if: ${{ always() && hashFiles('shard-*/report.md') != '' }}
        run: cat "$SHARD/report.md" >>"$GITHUB_STEP_SUMMARY"
      - if: ${{ always() }}
        uses: actions/upload-artifact@v4
        with:
          name: ${{ env.SHARD }}
          path: ${{ env.SHARD }}
          overwrite: true

  merge:
    needs: fuzz
    if: ${{ !cancelled() }}
    runs-on: ubuntu-24.04
    permissions:
      # A private repository needs it to upload SARIF.
      actions: read
      contents: read
      security-events: write
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: ${{ env.KFCHECK_REPOSITORY }}
          ref: ${{ env.KFCHECK_REF }}
          path: .kfcheck
      # The old corpus is kept even if every shard was lost.
      - uses: actions/cache/restore@v4
        with:
          path: merged/corpus
          key: kfcheck-corpus-${{ github.run_id }}-${{ github.run_attempt }}
          restore-keys: kfcheck-corpus-
      - uses: actions/download-artifact@v4
        with:
          pattern: shard-*
      - name: Merge
        # Each shard of the matrix is named, so that a lost one is noticed.
        run: .kfcheck/scripts/merge-shards.sh merged shard-{0..3}
      - if: ${{ always() }}
        uses: actions/cache/save@v4
        with:
          path: merged/corpus
          key: kfcheck-corpus-${{ github.run_id }}-${{ github.run_attempt }}
      - if: ${{ always() }}
        uses: actions/upload-artifact@v4
        with:
          name: merged
          path: |
            merged
            shard-*/findings
          overwrite: true
      - if: ${{ always() && hashFiles('merged/report.sarif') != '' }}
        run: .kfcheck/scripts/new-alerts.sh merged/report.sarif >merged/alerts.sarif
      - if: ${{ always() && hashFiles('merged/alerts.sarif') != '' }}
        # Code scanning needs a licence in a private repository. The verdict does not depend on it.
        continue-on-error: true
        uses: github/codeql-action/upload-sarif@v4
        with:
          sarif_file: merged/alerts.sarif
          category: kfcheck-nightly
