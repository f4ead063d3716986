- id: krm-setters-check
  name: krm-setters check
  description: Fails if a marked field disagrees with the recorded values. It checks every package of the repository.
  language: python
  entry: krm-setters check
  pass_filenames: false
  always_run: true
