# Before a release: no output has changed since the last tag, unless its baseline's version was raised.
name: Release gate
on:
  push:
    branches: ["release/**"]
permissions:
  contents: read
jobs:
  gate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
        with:
          fetch-depth: 0
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install ipykernel . tools/nbcheck_bin-*.whl
      - run: nbcheck snapshot --gate "$(git describe --tags --abbrev=0)" --format github --report "$RUNNER_TEMP/changes.html"
      - uses: actions/upload-artifact@v4
        if: ${{ failure() }}
        with:
          name: changes
          path: ${{ runner.temp }}/changes.html
