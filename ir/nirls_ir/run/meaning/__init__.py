"""What each ALU opcode computes."""
