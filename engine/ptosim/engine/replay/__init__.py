"""Bundles in compiled code. Python commits one on stand-ins, and what it did is then replayed."""
