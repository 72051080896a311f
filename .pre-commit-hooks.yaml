- id: rsacheck
  name: rsacheck verify
  description: Check that every finding is still as expected.
  language: python
  entry: rsacheck verify
  args: [findings/]
  # A change to a scene, table or corpus can break a finding in a file that did not change.
  pass_filenames: false
  always_run: true
