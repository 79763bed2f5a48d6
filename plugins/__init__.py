"""Everything that plugs in. The host finds these modules through entry points only."""
