name: nbcheck
description: Check notebooks and docs for unbound names, failing examples, dead links and missing translations.
inputs:
  args:
    description: The command and its arguments, split and quoted as a shell would, but never expanded.
    default: check
  working-directory:
    description: The folder to run in.
    default: .
runs:
  using: composite
  steps:
    - uses: actions/setup-go@v6
      with:
        go-version: "1.26"
        cache: false
    - uses: actions/cache@v4
      with:
        path: ${{ runner.temp }}/nbcheck-go
        key: nbcheck-${{ runner.os }}-${{ runner.arch }}-${{ github.action_ref }}
    - name: Build nbcheck
      shell: bash
      env:
        CGO_ENABLED: "0"
        GOBIN: ${{ runner.temp }}/nbcheck-bin
        GOCACHE: ${{ runner.temp }}/nbcheck-go/build
        GOMODCACHE: ${{ runner.temp }}/nbcheck-go/modules
      run: |
        go install -C "$GITHUB_ACTION_PATH" ./cmd/nbcheck
        echo "$GOBIN" >> "$GITHUB_PATH"
    - name: Run nbcheck
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGS: ${{ inputs.args }}
      run: printf '%s\n' "$ARGS" | xargs bash -c 'nbcheck --format github "$@"' nbcheck
