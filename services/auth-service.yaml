owner: "@acme/security"
serves: [CorpUser.CorpUserCredentials]
