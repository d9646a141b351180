"""Kafka in and out. Only `settings` is cheap to import: the rest loads kafka-python."""
