"""Many sentences at once: search, near-duplicates, maps, clusters and agreement, with no n × n array."""
