"""The reports: why a page has its rating, what changed, and which link to add next."""
