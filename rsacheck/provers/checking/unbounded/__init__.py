"""Claims about every prior, depth or size. Each is restated as one that a range can prove."""
