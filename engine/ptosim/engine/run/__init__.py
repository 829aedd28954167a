"""The machine: dispatch, PEs that fetch and take turns, and host services."""
