name: Install kfcheck
description: Builds the checkout that holds this action, or takes it from the cache, and puts kfcheck on the path.
runs:
  using: composite
  steps:
    - id: source
      shell: bash
      run: |
        cd "$GITHUB_ACTION_PATH/../../.."
        scripts/install-packages.sh build
        echo "key=$({ git rev-parse HEAD; clang++ --version; cat /etc/os-release; } | sha256sum | cut -c1-32)" >>"$GITHUB_OUTPUT"
        echo "$HOME/kfcheck/bin" >>"$GITHUB_PATH"
    - id: cache
      uses: actions/cache/restore@v4
      with:
        path: ~/kfcheck
        key: kfcheck-${{ steps.source.outputs.key }}
    - if: steps.cache.outputs.cache-hit != 'true'
      shell: bash
      run: make -C "$GITHUB_ACTION_PATH/../../.." install PREFIX="$HOME/kfcheck" CMAKE_FLAGS=-DCMAKE_UNITY_BUILD=ON
    # Saved now, since a job that finds an error does not get to save at its end.
    - if: steps.cache.outputs.cache-hit != 'true'
      uses: actions/cache/save@v4
      with:
        path: ~/kfcheck
        key: kfcheck-${{ steps.source.outputs.key }}
