"""What nirls refuses to read. Each is far above anything that Mesa prints."""

MAX_LINE_LENGTH = 1_000_000
MAX_NESTING = 1_000
