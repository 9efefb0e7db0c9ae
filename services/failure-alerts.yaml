owner: "@acme/metadata"
monitors: ["*"]
