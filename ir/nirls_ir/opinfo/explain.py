from nirls_ir.semantics.explain import Explanation, Item, Kind, explain

__all__ = ["Explanation", "Item", "Kind", "explain"]
