"""The IR: typed, mutable SSA with structured control flow, in Mesa's words."""
