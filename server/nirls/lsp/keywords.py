"""The instructions that have no entry in an op-info table."""

KEYWORDS = {
    "load_const": "A constant, with the bits of each channel.",
    "undefined": "A value that may hold any bits.",
    "phi": "The source that is paired with the block from which control came.",
    "deref_var": "Points at a variable.",
    "deref_array": "Points at an element of the array, matrix or vector that its source points at.",
    "deref_struct": "Points at a member of the structure that its source points at.",
    "deref_cast": "Takes an address, or another deref, as pointing at this type in this mode.",
}
