- id: krm-setters-check
  name: krm-setters check
  description: Fails if a marked field disagrees with the recorded values. Give the package's folder in args.
  language: python
  entry: krm-setters check
  args: [.]
  pass_filenames: false
  always_run: true
