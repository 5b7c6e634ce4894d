# Four machines each run a part; the last job gives the verdict, and fails if a part is missing.
name: Sharded docs
on: [pull_request]
permissions:
  contents: read
jobs:
  shard:
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix:
        index: [1, 2, 3, 4]
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install ipykernel . tools/nbcheck_bin-*.whl
      - run: nbcheck run --shard "$INDEX/4" --output "json=shards/$INDEX.json"
        env:
          INDEX: ${{ matrix.index }}
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: shard-${{ matrix.index }}
          path: shards
  merge:
    needs: shard
    if: ${{ !cancelled() }}
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.13"
      - run: pip install tools/nbcheck_bin-*.whl
      - uses: actions/download-artifact@v5
        with:
          pattern: shard-*
          path: shards
      - run: nbcheck merge shards --format github
