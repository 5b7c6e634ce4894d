# The docs step on GitLab: static checks, then the documents that a change can have reached.
docs:
  image: python:3.13
  cache:
    key: nbcheck
    paths: [.nbcheck/cache]
    when: always
  script:
    # Your project, and nbcheck's wheel from wherever you keep it.
    - pip install ipykernel . tools/nbcheck_bin-*.whl
    - nbcheck check --output junit=check.xml
    - nbcheck run --min-blocks 1 --cache-dir .nbcheck/cache --executed build/executed --output junit=run.xml
  artifacts:
    when: always
    paths: [build/executed]
    reports:
      junit: [check.xml, run.xml]
