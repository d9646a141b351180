"""The scorer's process: its commit loop, what feeds that loop, and what it answers between commits."""
