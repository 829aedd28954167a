"""Many callers on one service: access, quotas, retries and scheduling."""
