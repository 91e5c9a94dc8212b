name: test

on:
  push:
  pull_request:

permissions:
  contents: read

jobs:
  test:
    runs-on: ubuntu-latest
    # scripts/test installs Redis, PostgreSQL and Chromium by itself on Debian.
    container: debian:bookworm
    timeout-minutes: 30
    steps:
      - run: apt-get update -qq && apt-get install -y -qq --no-install-recommends ca-certificates git maven openjdk-17-jdk-headless
      - uses: actions/checkout@v4
      - run: scripts/test
