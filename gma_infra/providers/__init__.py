"""Plugin processes: `gma` for subjects and the manifest, and the stand-in for `kafka`."""
