"""What a later revision of the ISA does to a program or a scenario."""
