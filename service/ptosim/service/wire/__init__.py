"""Engine values to and from the schema, within the service's limits."""
