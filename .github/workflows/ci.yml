name: CI
on:
  push:
    branches: [main]
  pull_request:
permissions:
  contents: read
jobs:
  linux:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - uses: actions/setup-node@v7
        with:
          node-version: 26
      - run: .ci/run

  macos:
    runs-on: macos-latest
    steps:
      - uses: actions/checkout@v7
      - run: cargo test --locked --workspace --all-features

  # Many end-to-end tests need a Unix shell, so this runs the unit tests and the portable example suites.
  windows:
    runs-on: windows-latest
    steps:
      - uses: actions/checkout@v7
      - run: cargo test --locked --workspace --all-features --lib --bins
      - run: cargo run --locked -- test calc:case calc:fixture calc:format calc:parser calc:property sprout:project

  oldest-rust:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
      - run: rustup toolchain install 1.100 --profile minimal
      - run: cargo +1.100 check --locked --workspace --all-features --all-targets
      - run: cargo package --locked --workspace --exclude calc --exclude sprout
