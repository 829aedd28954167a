"""The scalar instructions and block commands, a module for each of the ISA's families."""
