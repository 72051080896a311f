# Save as .github/workflows/findings.yml, and put the owner of your copy of rsacheck for OWNER.
name: findings
on:
  push:
  pull_request:
permissions:
  contents: read
jobs:
  rsacheck:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v7
        with:
          fetch-depth: 0
      - uses: OWNER/rsacheck@main
        with:
          paths: findings/
          base: ${{ github.event.pull_request.base.sha }}
