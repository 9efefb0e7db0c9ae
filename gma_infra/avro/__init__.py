"""Avro: translation from PDL, reader/writer compatibility and field-level changes."""

from gma_infra.avro.compatibility import Incompatibility, incompatibilities
from gma_infra.avro.levels import LEVELS, Violation, violations

__all__ = ["LEVELS", "Incompatibility", "Violation", "incompatibilities", "violations"]
