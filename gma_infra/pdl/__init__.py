"""The PDL front end: text to resolved schemas, with source positions."""
