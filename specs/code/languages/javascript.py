"""JavaScript and TypeScript, each with JSX."""

import re
from collections.abc import Iterator
from dataclasses import replace

from specs.code.syntax import (
    ALL,
    DEEPEST_DEFINITION,
    DEFAULT,
    Definition,
    Import,
    Language,
    Syntax,
    Test,
    children,
    field,
    text,
    unquoted,
    walk,
)

BLOCKS = {
    *("program", "export_statement", "ambient_declaration", "expression_statement", "statement_block"),
    *("lexical_declaration", "variable_declaration", "class_body", "interface_body", "object_type"),
    *("enum_body", "ERROR"),
}
TYPES = {
    *("class_declaration", "abstract_class_declaration", "interface_declaration"),
    *("type_alias_declaration", "enum_declaration"),
}
NAMED = {
    *("function_declaration", "generator_function_declaration", "function_signature", "internal_module"),
    *("method_definition", "method_signature", "abstract_method_signature", "property_signature"),
    *("public_field_definition", "field_definition", "enum_assignment"),
}
TEST = re.compile(
    r"(?:[xf]?it|x?test|specify|Deno\.test)"
    r"(?:\.(?:only|skip|todo|concurrent|serial|sequential|failing|fails|fixme))*"
    r"(?:\.(?:each|for|skipIf|runIf)\s*[(`<].*)?",
    re.DOTALL,
)
ASSERTION = re.compile(r"(?:assert|expect)(?:[A-Z_]\w*)?|should")
# The assertions of AVA and tap, which hang on the test's argument.
ON_CONTEXT = re.compile(r"t\.(?:is|not|true|false|truthy|falsy|ok|like|same|\w*[eE]qual|throws\w*|snapshot)")
ALWAYS_TRUE = re.compile(r"expect\((true|1)\)\.to(?:Be|Equal)\(\1\)|expect\(true\)\.toBeTruthy\(\)")


def definitions(root: Syntax) -> Iterator[Definition]:
    stack = [(root, "")]
    while stack:
        node, owner = stack.pop()
        if node.type in BLOCKS:
            stack.extend((child, owner) for child in reversed(node.named_children))
        elif node.type in TYPES or node.type in NAMED:
            name = owner + (field(node, "name") or field(node, "property"))
            yield Definition(name, node, node.type in TYPES)
            body = node.child_by_field_name("body") or node.child_by_field_name("value")
            if body and node.type in (*TYPES, "internal_module") and name.count(".") < DEEPEST_DEFINITION:
                stack.append((body, f"{name}."))
        elif node.type == "property_identifier":
            yield Definition(owner + text(node), node)
        elif node.type == "variable_declarator" and not _required(node.child_by_field_name("value")):
            yield from _variables(node, owner)


def _variables(node: Syntax, owner: str) -> Iterator[Definition]:
    target, value = node.child_by_field_name("name"), node.child_by_field_name("value")
    for name in walk(target, "identifier", "shorthand_property_identifier_pattern") if target else ():
        yield Definition(owner + text(name), node)
    if target and target.type == "identifier" and value and value.type == "object":
        for key, member in _members(value):
            yield Definition(f"{owner}{text(target)}.{key}", member)


def _members(literal: Syntax) -> Iterator[tuple[str, Syntax]]:
    for member in children(literal, "pair", "method_definition", "shorthand_property_identifier"):
        yield unquoted(member.child_by_field_name("key")) or field(member, "name") or text(member), member


def imports(root: Syntax) -> Iterator[Import]:
    bound = set()
    for node in walk(root, "import_statement", "export_statement", "variable_declarator", "call_expression"):
        if source := node.child_by_field_name("source"):
            yield from list(_clauses(node, unquoted(source))) or [Import(unquoted(source))]
        elif node.type == "variable_declarator" and (module := _required(node.child_by_field_name("value"))):
            bound.add(module)
            yield from _bindings(node.child_by_field_name("name"), module)
        elif (module := _required(node)) and module not in bound:
            yield Import(module)


def _clauses(statement: Syntax, module: str) -> Iterator[Import]:
    for clause in children(statement, "import_clause"):
        yield from (Import(module, DEFAULT, text(name)) for name in children(clause, "identifier"))
    for node in walk(statement, "import_specifier", "export_specifier", "namespace_import"):
        if node.type == "namespace_import":
            yield Import(module, local=text(node.named_children[-1]) if node.named_children else "")
        else:
            yield Import(module, field(node, "name"), field(node, "alias") or field(node, "name"))


def _bindings(target: Syntax | None, module: str) -> Iterator[Import]:
    if target and target.type == "identifier":
        yield Import(module, local=text(target))
    for part in children(target, "shorthand_property_identifier_pattern", "pair_pattern"):
        yield Import(module, field(part, "key") or text(part), field(part, "value") or text(part))


def _required(node: Syntax | None) -> str:
    """The module of `require("x")` or `await import("x")`."""
    if node and node.type == "await_expression":
        node = next(iter(children(node)), None)
    function = node.child_by_field_name("function") if node and node.type == "call_expression" else None
    if not node or not function or function.named_child_count or text(function) not in ("require", "import"):
        return ""
    return unquoted(next(iter(children(node.child_by_field_name("arguments"), "string")), None))


def borrowed(root: Syntax) -> Iterator[str]:
    for statement in children(root, "export_statement"):
        names = [field(node, "alias") or field(node, "name") for node in walk(statement, "export_specifier")]
        names += [text(name) for space in children(statement, "namespace_export") for name in children(space)]
        source = unquoted(statement.child_by_field_name("source"))
        yield from names or ([ALL + source] if source else [])
    for statement in children(root, "expression_statement"):
        for node in children(statement, "assignment_expression"):
            yield from _common_js_exports(field(node, "left"), node.child_by_field_name("right"))


def _common_js_exports(target: str, value: Syntax | None) -> Iterator[str]:
    if target.startswith(("exports.", "module.exports.")):
        yield target.rpartition(".")[2]
    elif target == "module.exports" and value:
        if value.type == "object":
            yield from (key for key, _ in _members(value))
        if value.type != "object" or children(value, "spread_element"):
            yield ALL + _required(value)


def tests(root: Syntax) -> Iterator[Test]:
    for call in walk(root, "call_expression"):
        first = next(iter(children(call.child_by_field_name("arguments"))), None)
        if first and first.type in ("string", "template_string") and TEST.fullmatch(field(call, "function")):
            yield Test(unquoted(first), call)


def asserts(root: Syntax) -> bool:
    names = sum(
        bool(ASSERTION.fullmatch(text(node))) for node in walk(root, "identifier", "property_identifier")
    )
    source = text(root)
    return names > len(ALWAYS_TRUE.findall(source)) or any(
        ON_CONTEXT.fullmatch(field(call, "function")) for call in walk(root, "call_expression")
    )


JAVASCRIPT = Language(
    "JavaScript", (("tree_sitter_javascript", "language"),), definitions, imports, tests, asserts, borrowed
)
# Neither grammar reads all of TypeScript: `<T>value` is a cast in one and a tag in the other.
_TS, _TSX = ("tree_sitter_typescript", "language_typescript"), ("tree_sitter_typescript", "language_tsx")
TYPESCRIPT = replace(JAVASCRIPT, name="TypeScript", grammars=(_TS, _TSX))
TSX = replace(TYPESCRIPT, grammars=(_TSX, _TS))
