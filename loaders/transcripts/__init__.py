"""Agent streams to a `Transcript`, with a module per dialect."""
