- id: rsacheck
  name: rsacheck verify
  description: Check that every finding is still as expected.
  language: python
  # A user's args replace the hook's own, so the default path must not be among them.
  entry: rsacheck verify --default-path findings/
  args: []
  # Or it would run again for the commit's message, after a checkout, and so on.
  stages: [pre-commit, pre-merge-commit, pre-push, manual]
  minimum_pre_commit_version: "3.2.0"
  # A change to a scene, table or corpus can break a finding in a file that did not change.
  pass_filenames: false
  always_run: true
