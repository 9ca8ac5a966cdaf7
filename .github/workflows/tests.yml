name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    runs-on: ubuntu-latest
    container: python:3.11-bookworm
    strategy:
      matrix:
        resolution: [highest, lowest-direct]
    env:
      CI: "true"
    steps:
      - uses: actions/checkout@v5
      - run: apt-get update && apt-get install -y chromium
      - run: pip install uv && uv pip install --system --compile-bytecode --resolution ${{ matrix.resolution }} -e '.[dev]'
      - if: matrix.resolution == 'highest'
        run: ruff check . && ruff format --check . && mypy && lint-imports
      - run: pytest -n auto

  newest:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v5
      - uses: actions/setup-python@v6
        with:
          python-version: "3.x"
          check-latest: true
      - run: pip install . pytest pytest-xdist hypothesis xgboost-cpu
      - run: python -m pytest -n auto tests/fitting tests/targets tests/plan
