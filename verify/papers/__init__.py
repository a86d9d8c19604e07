"""The claims of the audited works, as they are printed."""
