"""One line of NIR: its grammar, and what it parses to."""
