"""What nirls refuses to read. Each is far above anything that Mesa prints."""

MAX_LINE_LENGTH = 1_000_000
MAX_NESTING = 1_000
MAX_FILE_SIZE = 2_000_000_000  # bytes, once decompressed
