"""What each kind of instruction does, as terms."""
