name: Check

on:
  push:
    branches: [main]
  pull_request:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - name: Use the newest OpenCode, once a week or on request
        if: github.event_name == 'schedule' || github.event_name == 'workflow_dispatch'
        run: npm install --save-dev --save-exact @opencode/cli@latest opencode-ai@latest
      - run: .ci/run

  # Logbook is untested on these systems, so their result is for information and fails no pull request.
  untested:
    strategy:
      fail-fast: false
      matrix:
        os: [macos-latest, windows-latest]
    runs-on: ${{ matrix.os }}
    continue-on-error: true
    timeout-minutes: 40
    defaults:
      run:
        shell: bash
    steps:
      - name: Keep the line ends of the test samples
        run: git config --global core.autocrlf false
      - uses: actions/checkout@v4
      - uses: actions/setup-node@v4
        with:
          node-version: 20
      - run: npm install --no-save --include=dev --loglevel=error
      - name: The command starts
        run: node bin/logbook.js sessions --json
      - run: npm test
