"""From aspects, services and a stack to the one Plan."""
