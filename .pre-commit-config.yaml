# The hooks use the tools in .venv, so they agree with CI. `make lint` installs them.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: .venv/bin/ruff check --fix
        language: system
        types_or: [python, pyi]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format
        language: system
        types_or: [python, pyi]
      - id: mypy
        name: mypy
        entry: .venv/bin/mypy
        language: system
        files: ^nickbio/
        pass_filenames: false
      - id: import-order
        name: import order
        entry: .venv/bin/lint-imports
        language: system
        files: ^nickbio/
        pass_filenames: false
