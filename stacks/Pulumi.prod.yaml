# A cluster of its own, where clients log in with certificates.
# The deployer's come from KAFKA_CLIENT_CERT and KAFKA_CLIENT_KEY.
config:
  kafka:bootstrapServers: ["kafka-1.prod.invalid:9093", "kafka-2.prod.invalid:9093", "kafka-3.prod.invalid:9093"]
  gma:registryUrl: https://registry.prod.invalid
  gma:principalTemplate: User:CN={service},O=Acme
  gma:partitions: 6
  gma:replicationFactor: 3
  gma:forwardOnly: true
  gma:aspects:
    "*":
      config:
        min.insync.replicas: 2
    Dataset.UpstreamLineage:
      partitions: 24
