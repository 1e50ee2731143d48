import re
from collections.abc import Iterator

from specs.code.syntax import (
    ALL,
    DEEPEST_DEFINITION,
    Definition,
    Import,
    Language,
    Syntax,
    Test,
    children,
    field,
    text,
    walk,
)

BLOCKS = {
    *("program", "class_body", "interface_body", "enum_body", "enum_body_declarations"),
    *("annotation_type_body", "ERROR"),
}
TYPES = {
    *("class_declaration", "interface_declaration", "enum_declaration", "record_declaration"),
    "annotation_type_declaration",
}
TEST_MARKS = {"Test", "ParameterizedTest", "RepeatedTest", "TestFactory", "TestTemplate", "Property"}
ASSERTION = re.compile(
    r"(?:assert|expect|andExpect|should)(?:[A-Z]\w*)?|verify(?:No\w+|Complete|Error\w*)?|fail|"
    r"then(?:ThrownBy)?"
)


def definitions(root: Syntax) -> Iterator[Definition]:
    stack = [(root, "")]
    while stack:
        node, owner = stack.pop()
        if node.type in BLOCKS:
            stack.extend((child, owner) for child in reversed(node.named_children))
        elif node.type in TYPES:
            name = owner + field(node, "name")
            yield Definition(name, node, is_type=True)
            for component in children(node.child_by_field_name("parameters"), "formal_parameter"):
                yield Definition(f"{name}.{field(component, 'name')}", component)
            if (body := node.child_by_field_name("body")) and name.count(".") < DEEPEST_DEFINITION:
                stack.append((body, f"{name}."))
        elif node.type in ("method_declaration", "enum_constant"):
            yield Definition(owner + field(node, "name"), node)
        elif node.type in ("field_declaration", "constant_declaration"):
            for declarator in children(node, "variable_declarator"):
                yield Definition(owner + field(declarator, "name"), node)


def imports(root: Syntax) -> Iterator[Import]:
    for node in children(root, "import_declaration"):
        path = text(next(iter(children(node, "scoped_identifier", "identifier")), None))
        module, _, name = path.rpartition(".")
        yield Import(path, ALL) if children(node, "asterisk") else Import(module, name, name)


def tests(root: Syntax) -> Iterator[Test]:
    for node in walk(root, "method_declaration"):
        if any(field(mark, "name").rpartition(".")[2] in TEST_MARKS for mark in _annotations(node)):
            yield Test(field(node, "name"), node)


def _annotations(method: Syntax) -> list[Syntax]:
    groups = children(method, "modifiers")
    return [mark for group in groups for mark in children(group, "annotation", "marker_annotation")]


def asserts(root: Syntax) -> bool:
    calls = (node for node in walk(root, "method_invocation") if text(node) != "assertTrue(true)")
    return (
        any(ASSERTION.fullmatch(field(call, "name")) for call in calls)
        or any(walk(root, "assert_statement"))
        or any(re.search(r"\bexpected\w*\s*=", field(mark, "arguments")) for mark in _annotations(root))
    )


JAVA = Language("Java", (("tree_sitter_java", "language"),), definitions, imports, tests, asserts)
