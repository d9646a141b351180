"""Reading the graph. Nothing here changes it."""
