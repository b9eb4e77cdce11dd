name: Test and publish

on:
  push:
  pull_request:
  workflow_dispatch:

permissions: {}

jobs:
  test:
    runs-on: ubuntu-24.04
    permissions:
      contents: read
    strategy:
      matrix:
        python: ["3.11", "3.13"]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - name: Install the sandbox and a spreadsheet
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq bubblewrap libreoffice-calc-nogui
          sudo sysctl kernel.apparmor_restrict_unprivileged_userns=0
      - run: make test
        env:
          CHROMIUM: google-chrome

  # The deployment does not wait for this job.
  library:
    runs-on: ${{ matrix.os }}
    permissions:
      contents: read
    strategy:
      fail-fast: false
      matrix:
        os: [macos-15, macos-15-intel, windows-2025]
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.13"
          cache: pip
      - run: python -m pip install -e . pytest hypothesis scikit-learn sympy matplotlib ipywidgets
      - run: python -m pytest tests/library ksvdlib

  build:
    if: github.event_name != 'pull_request' && github.ref_name == github.event.repository.default_branch
    runs-on: ubuntu-24.04
    permissions:
      contents: read
      pages: read
    steps:
      - uses: actions/checkout@v7
        with:
          persist-credentials: false
      - uses: actions/setup-python@v7
        with:
          python-version: "3.12"
          cache: pip
      - id: pages
        uses: actions/configure-pages@v6
      - name: Install TeX
        run: |
          sudo apt-get update -qq
          xargs sudo apt-get install -y -qq --no-install-recommends < pdf-packages.txt
      # The PDF comes first, so that the site links to it.
      - run: make pdf book
        env:
          KSVDBOOK_SITE_URL: ${{ steps.pages.outputs.base_url }}
      - uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  deploy:
    needs: [test, build]
    runs-on: ubuntu-24.04
    permissions:
      pages: write
      id-token: write
    concurrency: pages
    environment:
      name: github-pages
      url: ${{ steps.deployment.outputs.page_url }}
    steps:
      - id: deployment
        uses: actions/deploy-pages@v5
