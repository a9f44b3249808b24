"""What each name means, in words. `semantics.explain` joins these with the signatures."""
