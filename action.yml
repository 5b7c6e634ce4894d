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
    # setup-go changes PATH for the rest of the job, so it is only for a job that has no Go. Any Go
    # from 1.21 on fetches the toolchain that nbcheck needs, for that one build.
    - name: Look for Go
      id: go
      shell: bash
      run: command -v go || echo missing=true >> "$GITHUB_OUTPUT"
    - uses: actions/setup-go@v6
      if: steps.go.outputs.missing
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
        GOWORK: "off"
        GOTOOLCHAIN: auto
        GOFLAGS: -trimpath -buildvcs=false
        GOBIN: ${{ runner.temp }}/nbcheck-bin
        GOCACHE: ${{ runner.temp }}/nbcheck-go/build
        GOMODCACHE: ${{ runner.temp }}/nbcheck-go/modules
      run: |
        unset GOOS GOARCH
        go install -C "$GITHUB_ACTION_PATH" ./cmd/nbcheck
        echo "$GOBIN" >> "$GITHUB_PATH"
    - name: Run nbcheck
      shell: bash
      working-directory: ${{ inputs.working-directory }}
      env:
        ARGS: ${{ inputs.args }}
      # xargs only splits the words. Were it to start nbcheck, it would turn exit codes 1 and 2 into 123.
      run: |
        printf '%s\n' "$ARGS" | xargs printf '%s\0' --format github > "$RUNNER_TEMP/nbcheck-args" || exit 2
        words=()
        while IFS= read -r -d '' word; do words+=("$word"); done < "$RUNNER_TEMP/nbcheck-args"
        nbcheck "${words[@]}"
