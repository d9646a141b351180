"""The disk under a data folder: whether it has room, and writing to it durably."""
