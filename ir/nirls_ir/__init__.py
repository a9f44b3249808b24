"""What NIR text means: find dumps, parse, print, look opcodes up, validate, run and compare."""
