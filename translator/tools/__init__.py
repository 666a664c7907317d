"""What the commands do beyond translating and running: verify, golden, bench, migrate, explain and hardware."""
