"""The ratings as lookups see them: memory-mapped arrays that the scorer publishes and the server reads."""
