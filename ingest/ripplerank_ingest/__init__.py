"""Page identity, link events, and the ways they get in: Kafka, files and the crawler."""
