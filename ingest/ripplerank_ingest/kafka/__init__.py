"""Kafka in and out, through kafka-python's public clients.

Sending goes through `producer` and `writer`. For reading, `follower` runs a `reader` in a child process.
kafka-python is slow to load, and `settings`, `options`, `fetch` and `follower` do not load it.
"""
