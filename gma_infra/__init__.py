"""Kafka topics, schema subjects and least-privilege ACLs from annotated PDL aspects."""
