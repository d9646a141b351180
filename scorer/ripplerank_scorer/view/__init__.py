"""Lookups, answered from the files that the graph publishes."""

VIEW = "view"
"""The folder of those files, inside the data folder."""
