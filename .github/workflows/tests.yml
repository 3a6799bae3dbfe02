name: tests

on:
  push:
  pull_request:
  workflow_dispatch:
  schedule:
    - cron: "17 5 1 * *" # monthly: no versions are locked, so this finds dependencies that have drifted

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.12"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    steps:
      - uses: actions/checkout@v4
        with:
          fetch-depth: 0 # tests/release reads the last release from the history
      - uses: astral-sh/setup-uv@v6
        with:
          python-version: ${{ matrix.python }}
          enable-cache: false
      - run: uv sync
      - run: uv run labkit doctor
      - name: Tests, and every notebook under nbval
        run: uv run pytest -n auto
        env:
          CI: "" # tests that compare with an outside tool are skipped where it is missing; .ci/run installs them all
