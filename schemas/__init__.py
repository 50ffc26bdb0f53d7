"""What a run is: its frame, its columns, and models of the input files."""
