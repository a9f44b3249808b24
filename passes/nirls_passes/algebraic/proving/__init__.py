"""Whether a rule's replacement refines its search expression."""
