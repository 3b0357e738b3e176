"""Moves tables between pandas or Polars and the `trawl` command."""
