from nirls_ir.syntax import nodes as n


def is_instruction(node: n.Node) -> bool:
    return node.is_instruction if isinstance(node, n.Broken) else isinstance(node, n.Instruction)
