name: Install kfcheck
description: Builds the checkout that holds this action, or takes it from the cache, and puts kfcheck on the path.
runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: |
        key=$("$GITHUB_ACTION_PATH/../../../scripts/install-cached.sh" --key)
        echo "key=$key" >>"$GITHUB_OUTPUT"
        echo "$HOME/kfcheck/bin" >>"$GITHUB_PATH"
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ~/kfcheck
        key: kfcheck-${{ steps.source.outputs.key }}
    - shell: bash
      run: |
        "$GITHUB_ACTION_PATH/../../../scripts/install-cached.sh" "$HOME/kfcheck"
    # Saved now, since a job that finds an error does not get to save at its end.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ~/kfcheck
        key: kfcheck-${{ steps.source.outputs.key }}
