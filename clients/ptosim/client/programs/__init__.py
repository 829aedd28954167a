"""What `ptosim exec` does around a run: its files, its processes and its reports."""
