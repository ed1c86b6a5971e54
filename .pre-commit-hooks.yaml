- id: bicameral-check
  name: bicameral check
  description: Fail when code has drifted from a decision.
  entry: bicameral check
  language: python
  pass_filenames: false
  always_run: true
