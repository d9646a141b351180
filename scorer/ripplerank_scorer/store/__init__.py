"""What is durable: the truth about links, baselines, ratings and offsets, in RocksDB."""
