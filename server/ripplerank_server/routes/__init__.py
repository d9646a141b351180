"""Each module here handles the requests of one topic. All are imported, and each registers its routes."""
