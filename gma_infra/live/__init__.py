"""Clients of the registry and the cluster."""
