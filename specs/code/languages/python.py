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
    calls_any,
    children,
    field,
    text,
    walk,
)

BLOCKS = {
    *("module", "block", "expression_statement", "if_statement", "elif_clause", "else_clause"),
    *("try_statement", "except_clause", "finally_clause", "with_statement", "ERROR"),
}
TYPE_MAKER = re.compile(r"(?:\w+\.)?(?:NewType|TypedDict|NamedTuple|namedtuple|Enum|Literal|Union)[(\[]")
ASSERTION = re.compile(r"(?:\w*_)?assert\w*|expect(?:_\w+)?|raises\w*|warns|deprecated_call|fail")
ALWAYS_TRUE = ("True", "1")
INDENT = re.compile(rb"^(?:[ \t\f\r]|\\\r?\n)++", re.MULTILINE)
MOST_INDENTS = 300


def is_safe(content: bytes) -> bool:
    """The grammar's scanner overruns a buffer at some 500 levels of indentation, and the process dies."""
    return len(set(INDENT.findall(content))) <= MOST_INDENTS


def definitions(root: Syntax) -> Iterator[Definition]:
    stack = [(root, "")]
    while stack:
        whole, owner = stack.pop()
        node = whole.child_by_field_name("definition") or whole
        if node.type in BLOCKS:
            stack.extend((child, owner) for child in reversed(node.named_children))
        elif node.type in ("class_definition", "function_definition"):
            name, is_class = owner + field(node, "name"), node.type == "class_definition"
            yield Definition(name, whole, is_class)
            if (
                is_class
                and (body := node.child_by_field_name("body"))
                and name.count(".") < DEEPEST_DEFINITION
            ):
                stack.append((body, f"{name}."))
        elif node.type == "type_alias_statement":
            yield Definition(owner + field(node, "left").partition("[")[0], node, is_type=True)
        elif node.type == "assignment" and (left := node.child_by_field_name("left")):
            is_type = field(node, "type").endswith("TypeAlias") or TYPE_MAKER.match(field(node, "right"))
            targets = children(left) if left.type.endswith(("pattern_list", "_pattern")) else [left]
            for target in (target for target in targets if target.type == "identifier"):
                yield Definition(owner + text(target), node, bool(is_type))


def imports(root: Syntax) -> Iterator[Import]:
    for node in walk(root, "import_statement", "import_from_statement"):
        module = field(node, "module_name")
        if children(node, "wildcard_import"):
            yield Import(module, ALL)
        for named in node.children_by_field_name("name"):
            name = field(named, "name") or text(named)
            local = field(named, "alias") or name
            yield Import(module, name, local) if module else Import(name, local=local)


def borrowed(root: Syntax) -> Iterator[str]:
    return (ALL + found.module if found.name == ALL else found.local for found in imports(root))


def tests(root: Syntax) -> Iterator[Test]:
    for found in definitions(root):
        node = found.syntax.child_by_field_name("definition") or found.syntax
        is_fixture = any(
            "fixture" in text(mark).partition("(")[0] for mark in children(found.syntax, "decorator")
        )
        if node.type == "function_definition" and field(node, "name").startswith("test") and not is_fixture:
            yield Test(field(node, "name"), node)


def asserts(root: Syntax) -> bool:
    claims = (text(node.named_child(0)) for node in walk(root, "assert_statement") if node.named_child_count)
    return (
        any(claim not in ALWAYS_TRUE for claim in claims)
        or calls_any(root, "call", ASSERTION)
        or any("AssertionError" in text(node) for node in walk(root, "raise_statement"))
    )


PYTHON = Language(
    "Python", (("tree_sitter_python", "language"),), definitions, imports, tests, asserts, borrowed, is_safe
)
