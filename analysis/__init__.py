"""A `Run` to frames: views, the filter and statistics. No I/O and no UI."""
