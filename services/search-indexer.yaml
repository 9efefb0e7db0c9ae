owner: "@acme/discovery"
consumes: [CorpUser.CorpUserInfo, Dataset.*, Chart.*]
# Each rebuild of the index reads with a new group.
groupPrefix: search-indexer.
