"""What the server can ask of the scorer. A query runs between batches, so it must be short or come in parts."""
