name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  ci:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-go@v6
        with:
          go-version-file: go.mod
      - uses: mamba-org/setup-micromamba@v2
        with:
          init-shell: none
      - name: Allow user namespaces, so that both sandbox backends are tested
        run: sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - name: Install marimo, whose tests are skipped without it
        run: |
          "$(scripts/provision main)/bin/python" -m pip install --no-deps --target "$RUNNER_TEMP/marimo" marimo==0.24.0
          echo "NBCHECK_TEST_MARIMO=$RUNNER_TEMP/marimo" >> "$GITHUB_ENV"
      - run: .ci/run
