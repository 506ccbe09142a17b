# `make docs` gathers the pages in build/pages, so that their links work here as in the repository.
site_name: rocsolid
docs_dir: build/pages
site_dir: build/site
use_directory_urls: false
strict: true
theme:
  name: readthedocs
  highlightjs: false
validation:
  omitted_files: warn
  absolute_links: warn
  unrecognized_links: warn
  anchors: warn
plugins:
  - search
  - mkdocstrings:
      handlers:
        python:
          paths: [src]
          options:
            docstring_style: numpy
            heading_level: 3
            inherited_members: true
            members_order: source
            merge_init_into_class: true
            filters: ["!^_"]
            separate_signature: true
            show_bases: false
            show_root_heading: true
            show_source: false
nav:
  - Start:
      - README.md
      - 中文: README.zh.md
      - docs/examples.md
      - docs/upgrading.md
      - docs/migration.md
  - Bring your predictions:
      - docs/files.md
      - docs/columns.md
      - docs/rows.md
      - docs/training.md
      - docs/language-models.md
      - docs/ranking.md
      - docs/accumulator.md
      - docs/scale.md
  - Judge a model:
      - docs/metrics.md
      - docs/uncertainty.md
      - docs/calibration.md
      - docs/operating-points.md
  - Decide:
      - docs/decisions.md
      - docs/comparing.md
      - docs/baseline.md
  - Find where it fails:
      - docs/mistakes.md
      - docs/gaps-and-drift.md
      - docs/weak-slices.md
  - Share the result:
      - docs/output.md
      - docs/figures.md
      - docs/json.md
  - Look up:
      - docs/reference.md
      - docs/speed.md
      - docs/coverage.md
      - examples/README.md
      - docs/architecture.md
      - CONTRIBUTING.md
