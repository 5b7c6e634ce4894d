# The docs step: static checks, then every example, with annotations on the pull request.
name: Docs
on: [pull_request]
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
      - run: nbcheck check --format github
      - run: nbcheck run --format github --min-blocks 1 --output junit=nbcheck.xml
