"""From a plan to Pulumi resources."""
