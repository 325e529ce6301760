"""The `sentemb` command."""
