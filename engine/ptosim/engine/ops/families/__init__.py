"""A module or package to a family. `revisions/v0_58_5.py` lists those that it has."""
