"""What each name means, in words. `opinfo.explain` joins these with the signatures."""
