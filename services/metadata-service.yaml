owner: "@acme/metadata"
serves: ["*"]
