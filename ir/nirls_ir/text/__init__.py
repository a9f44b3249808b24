"""Where the dumps are in a text, whatever surrounds them."""
