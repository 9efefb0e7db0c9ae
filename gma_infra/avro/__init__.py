"""Avro: translation from PDL, reader/writer compatibility and field-level changes."""
