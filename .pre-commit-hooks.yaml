- id: bicameral-check
  name: bicameral check
  description: Fail when code has drifted from a decision since the last commit.
  entry: bicameral check
  language: python
  pass_filenames: false
  always_run: true
