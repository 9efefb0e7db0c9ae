"""A plan against another plan, or against a live stack: findings, impact and version status."""
