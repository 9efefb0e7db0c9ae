owner: "@acme/datasets"
serves: [Dataset.Stewardship]
