models: [models]
references:
  - {git: ../central, rev: CENTRAL_COMMIT, path: models}
foreignServices:
  - {git: ../central, rev: CENTRAL_COMMIT, path: services}
