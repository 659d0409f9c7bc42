- id: derive-check
  name: derive check
  description: Check each step of the LaTeX, Markdown and notebook files that changed, and of the documents that read them.
  entry: derive check --affected
  language: python
  files: (?i)\.(tex|ltx|sty|cls|md|markdown|mdx|qmd|rmd|ipynb)$
  require_serial: true

- id: derive-proofs
  name: derive proofs
  description: Check the proof files under proofs/ when one of them changed.
  entry: pytest -q proofs
  language: python
  files: ^proofs/.*\.py$
  pass_filenames: false

- id: derive-latex
  name: derive latex --check
  description: Fail if the generated constants are stale. Name their file in args.
  entry: derive latex --check
  args: [constants.tex]
  language: python
  files: (^proofs/.*\.py|\.tex)$
  pass_filenames: false
