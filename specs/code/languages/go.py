import re
from collections.abc import Iterator

from specs.code.syntax import (
    ALL,
    Definition,
    Import,
    Language,
    Syntax,
    Test,
    children,
    field,
    last_name,
    text,
    unquoted,
    walk,
)

BLOCKS = {"source_file", "type_declaration", "const_declaration", "var_declaration", "var_spec_list", "ERROR"}
TEST = re.compile(r"(?:Test|Fuzz)(?!Main$)(?![a-z])\w*")
FAILURE = re.compile(r"Errorf?|Fatalf?|Fail|FailNow")
ASSERTION = re.compile(r"(?:[aA]ssert|[rR]equire|[eE]xpect)(?:[A-Z]\w*)?|Eventually|Consistently|So")
# What testify's suites and the `is` package offer as methods.
MATCHER = re.compile(r"(?:Not|No)?(?:Equal\w*|Error\w*|Err|Nil|True|False|Len|Empty|Contains|Panics|Zero)")
HELPER = re.compile(r"(?:check|verify|want|must)\w*", re.IGNORECASE)


def definitions(root: Syntax) -> Iterator[Definition]:
    stack = [root]
    while stack:
        node = stack.pop()
        if node.type in BLOCKS:
            stack.extend(reversed(node.named_children))
        elif node.type == "function_declaration":
            yield Definition(field(node, "name"), node)
        elif node.type == "method_declaration" and (receiver := node.child_by_field_name("receiver")):
            yield Definition(
                f"{text(next(walk(receiver, 'type_identifier'), None))}.{field(node, 'name')}", node
            )
        elif node.type in ("type_spec", "type_alias"):
            yield Definition(field(node, "name"), node, is_type=True)
            yield from _members(node)
        elif node.type in ("const_spec", "var_spec"):
            yield from (Definition(text(name), node) for name in children(node, "identifier"))


def _members(spec: Syntax) -> Iterator[Definition]:
    shape = spec.child_by_field_name("type")
    fields = [member for group in children(shape, "field_declaration_list") for member in children(group)]
    for member in (*fields, *children(shape, "method_elem")):
        for name in children(member, "field_identifier"):
            yield Definition(f"{field(spec, 'name')}.{text(name)}", member)


def imports(root: Syntax) -> Iterator[Import]:
    for declaration in children(root, "import_declaration"):
        for node in walk(declaration, "import_spec"):
            path, alias = unquoted(node.child_by_field_name("path")), field(node, "name")
            usual = re.sub(r"/v\d+$", "", path).rpartition("/")[2]
            yield Import(path, ALL) if alias == "." else Import(path, local=alias or usual)


def tests(root: Syntax) -> Iterator[Test]:
    for node in walk(root, "function_declaration", "method_declaration", "call_expression"):
        if TEST.fullmatch(name := field(node, "name")):
            yield Test(name, node)
        elif last_name(node.child_by_field_name("function")) == "It":
            yield Test(unquoted(next(iter(children(node.child_by_field_name("arguments"))), None)), node)


def asserts(root: Syntax) -> bool:
    parameters = (node for node in walk(root, "parameter_declaration") if "testing." in field(node, "type"))
    testers = {"t", *(field(node, "name") for node in parameters)}
    receiver = root.child_by_field_name("receiver")
    suites = {"is", *(field(node, "name") for node in children(receiver))}
    return any(_is_assertion(call, testers, suites) for call in walk(root, "call_expression"))


def _is_assertion(call: Syntax, testers: set[str], suites: set[str]) -> bool:
    function = call.child_by_field_name("function")
    name, owner = last_name(function), field(function, "operand") if function else ""
    given = {text(node) for node in children(call.child_by_field_name("arguments"), "identifier")}
    return bool(
        ASSERTION.fullmatch(name)
        or owner in ("assert", "require")
        or (owner in testers and FAILURE.fullmatch(name))
        or (owner in suites and MATCHER.fullmatch(name))
        or (given & testers and (HELPER.fullmatch(name) or MATCHER.fullmatch(name)))
    )


GO = Language("Go", (("tree_sitter_go", "language"),), definitions, imports, tests, asserts)
