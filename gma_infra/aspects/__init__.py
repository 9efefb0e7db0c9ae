"""From annotations to aspects, and from templates to their events."""
