"""What Mesa's opcodes and intrinsics take, give and mean."""
