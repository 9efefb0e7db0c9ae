owner: "@acme/identity"
serves: [Team.*]
