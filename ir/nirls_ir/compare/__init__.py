"""What changed between two dumps, renumbering aside."""
