"""What each ALU opcode means, once: NumPy evaluates it, z3 reasons about it, and hovers print it."""
