"""The `ripplerank` command."""
