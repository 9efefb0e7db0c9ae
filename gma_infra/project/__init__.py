"""The shape of gma.yaml, service files, access files and stack settings."""
