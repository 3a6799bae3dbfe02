name: tests

on:
  push:
  pull_request:
  workflow_dispatch:
  schedule:
    - cron: "17 5 1 * *" # monthly: few versions are locked, so this finds dependencies that have drifted

permissions:
  contents: read

jobs:
  test:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, windows-latest, macos-latest] # the Mac has Apple silicon
        python: ["3.11", "3.14"] # the oldest and the newest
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
      - name: Every dependency has a wheel, since students have no compiler
        run: uv pip compile --quiet --only-binary ":all:" pyproject.toml
      - run: uv run labkit doctor
      - name: Tests, and every notebook under nbval
        # On Windows, unicorn takes memory through exceptions that it handles, and faulthandler would print each.
        run: uv run pytest -n auto ${{ runner.os == 'Windows' && '-p no:faulthandler' || '' }}
        env:
          CI: "" # tests that compare with an outside tool are skipped where it is missing; .ci/run installs them all
