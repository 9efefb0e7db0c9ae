- id: gma-infra-check
  name: gma-infra check
  description: Report every problem in the models, the services and each stack.
  entry: gma-infra check
  language: python
  pass_filenames: false
  always_run: true # pre-commit does not pass on deletions, which matter here

- id: gma-infra-generate
  name: gma-infra generate --check
  description: Fail if generated files are stale. Give it the same arguments as `generate`.
  entry: gma-infra generate --check
  language: python
  pass_filenames: false
  always_run: true
