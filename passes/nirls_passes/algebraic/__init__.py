"""Mesa's algebraic rules: their language, reading them from a checkout, applying and proving them."""
