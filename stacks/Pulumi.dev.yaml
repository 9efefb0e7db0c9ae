# Shares the non-production cluster with staging, so its topics and principals have a prefix.
config:
  kafka:bootstrapServers: ["kafka.nonprod.invalid:9093"]
  kafka:saslMechanism: scram-sha512
  kafka:saslUsername: gma-deployer-dev
  gma:registryUrl: https://registry.nonprod.invalid
  gma:topicPrefix: dev.
  gma:principalTemplate: User:dev-{service}
  gma:aspects:
    "*":
      config:
        retention.ms: 86400000
