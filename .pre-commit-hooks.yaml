- id: nbcheck
  name: nbcheck
  description: Static checks on the notebooks and pages that changed.
  entry: nbcheck check --force-exclude
  language: golang
  files: '(?i)\.(ipynb|md|markdown|mdown|mkdn|mkd|mdx|qmd|myst|rmd|rmarkdown|rst|rest|py)$'
  require_serial: true

- id: nbcheck-site
  name: nbcheck (links and translations)
  description: Links and translations in the whole project, since a hook is never told of a deleted file.
  entry: >-
    nbcheck check --select
    unreadable,missing-include,broken-link,broken-anchor,broken-reference,split-url,missing-translation,orphan-translation
  language: golang
  pass_filenames: false
  always_run: true
