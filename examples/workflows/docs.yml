# The docs step: static checks, then the documents that a change can have reached, with annotations
# on the pull request. A new pull request starts from the cache of the main branch.
name: Docs
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  docs:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      # Your project, and nbcheck's wheel from wherever you keep it.
      - run: pip install ipykernel . tools/nbcheck_bin-*.whl
      - uses: actions/cache@v4
        with:
          path: .nbcheck/cache
          key: nbcheck-${{ github.sha }}
          restore-keys: nbcheck-
      - run: nbcheck check --format github
      - run: nbcheck run --format github --min-blocks 1 --cache-dir .nbcheck/cache --executed build/executed
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: executed-notebooks
          path: build/executed
          if-no-files-found: ignore
