owner: "@acme/discovery"
# Each project grants its own topics; this one also grants the group.
consumes: [Team.*, Dataset.*]
