"""A local Kafka broker, schema registry and Pulumi, for trying things out and for the tests."""
