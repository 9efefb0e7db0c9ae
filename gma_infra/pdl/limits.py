"""Limits on models, each far above what DataHub's need."""

MAX_FILE_BYTES = 1_000_000
MAX_NESTING = 100  # types within types, or values within values, also across files
MAX_FIELDS = 10_000  # of one record, includes and all
MAX_EXPANDED = 50_000  # fields, types and default values in one schema
MAX_SCHEMA_TEXT = 20_000_000  # docs and properties in one schema, in characters
