models: [models]
# Only so that the addresses in services/ can be checked. Nothing in them is deployed from here.
references:
  - {git: ../identity, rev: IDENTITY_COMMIT, path: models}
  - {git: ../datasets, rev: DATASETS_COMMIT, path: models}
