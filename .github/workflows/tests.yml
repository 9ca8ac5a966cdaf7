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
