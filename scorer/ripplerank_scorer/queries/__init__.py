"""What the server can ask of the scorer, besides reports.

A query runs between batches, so it must be short or come in parts.
"""
