owner: "@acme/identity"
produces: [CorpUser.CorpUserInfo]
