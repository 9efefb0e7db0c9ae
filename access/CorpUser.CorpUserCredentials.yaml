# No glob reaches this aspect: a service must name it, and be listed here.
owner: "@acme/security"
allow: [auth-service]
