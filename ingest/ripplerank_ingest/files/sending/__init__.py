"""Stage 5 sends the events to the index, or counts them in a dry run."""
