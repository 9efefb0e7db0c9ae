config:
  kafka:bootstrapServers: ["kafka.nonprod.invalid:9093"]
  kafka:saslMechanism: scram-sha512
  kafka:saslUsername: gma-deployer-staging
  gma:registryUrl: https://registry.nonprod.invalid
  gma:topicPrefix: staging.
  gma:principalTemplate: User:staging-{service}
  gma:partitions: 3
  gma:replicationFactor: 3
