"""From files, git revisions and frozen schemas to plans, and edits to those files."""
