"""Whether the failing tests could be run as they stand, and use what the contracts declare."""

import re
from collections import defaultdict
from collections.abc import Iterator

from disco.common.markdown import unescaped
from disco.items.graph import Node
from specs.code.citations import Presence, files_in, files_of
from specs.code.model import Citation, Code
from specs.code.modules import Modules
from specs.code.paths import is_within
from specs.code.syntax import ALL, DEFAULT, Import
from specs.code.testfiles import SpecTests, presence_of_import
from specs.evidence.results import ROW_KINDS
from specs.fields import is_by_hand
from specs.readiness.results import Attest, Finding, Subject
from specs.readiness.text import CODE, grouped, quoted, says_nothing, series
from specs.sections import Topic

RUNNERS = (
    *("pytest", "python", "python3", "py", "uv", "poetry", "pipenv", "hatch", "tox", "nox", "npm", "npx"),
    *("pnpm", "yarn", "bun", "deno", "node", "jest", "vitest", "mocha", "playwright", "cypress", "go"),
    *("mvn", "mvnw", "gradle", "gradlew", "make", "just", "bazel", "cargo", "dotnet", "swift", "xcodebuild"),
    *("flutter", "bundle", "rspec", "rake", "mix", "phpunit", "composer", "sbt", "docker", "ctest", "cd"),
)
# These run tests with no argument.
WHOLE_COMMANDS = ("pytest", "tox", "nox", "jest", "vitest", "mocha", "rspec", "phpunit", "ctest", "rake")
LEAD_IN = re.compile(r"^(?:[-*+$>]\s+)*(?:[\w *()/-]{1,40}:\**(?:\s+|$))?(?:[Rr]un\s+)?(?:[A-Z_]+=\S*\s+)*")
SCRIPT = re.compile(r"\.{1,2}/\S+|(?:bin|scripts?)/\S+|\S+\.sh")
PROGRAM = re.compile(r"[a-z][\w./-]*")
SMALL_WORDS = {"the", "a", "an", "is", "are", "to", "be", "will", "sure", "we", "as"}


def tests_executable(subject: Subject) -> Iterator[Finding | Attest]:
    files = subject.test_files
    if not files and not subject.is_tested_by_hand:
        message = "There is no test code. Add the failing tests, or make each row an inspection."
        yield Finding(message, subject.spec, missing="test_code")
    for file in files:
        yield from _faults(file)
    yield from _unwritten(subject)
    if files and all(file.is_readable and not file.tests for file in files):
        node = files[0].blocks[0].node
        yield Finding(
            f"{node.key} holds no test. Write real tests: comments and helpers are not enough.", node
        )
    if unread := [block.node for file in files if not file.language for block in file.blocks]:
        statement = (
            "The tests parse, import what they use, and each asserts (Disco cannot read their language)."
        )
        yield Attest(statement, unread, unchecked=True)


def _unwritten(subject: Subject) -> Iterator[Finding | Attest]:
    """A row's file must be one that the test code fills, or one that is there already."""
    written = {file.path for file in subject.test_files}
    if not written or "" in written:
        return
    rows = defaultdict(list)
    for row in subject.of(*ROW_KINDS):
        for path in () if is_by_hand(row) else files_in(row.get("path")):
            if not any(is_within(each, path) for each in written):
                rows[path].append(row)
    if subject.code is None and rows:
        statement = "The test files that rows name, and the test code does not fill, exist already."
        yield Attest(statement, {row for found in rows.values() for row in found}, "files", unchecked=True)
    for path, found in rows.items():
        if subject.code and not files_of(Citation(path), subject.code):
            fault = f"{quoted(path)}, which is neither in the code nor among the failing tests."
            fix = "Correct the path, or add that file’s tests."
            yield from grouped(found, f"names {fault} {fix}", f"name {fault} {fix}", missing="test_code")


def _faults(file: SpecTests) -> Iterator[Finding]:
    for block in file.blocks:
        if block.language and (line := block.broken_line):
            message = (
                f"{block.node.key} is not valid {block.language.name}. Look from line {line} of its code."
            )
            yield Finding(message, block.node)
    if not file.is_readable:
        return
    if file.tests and not file.imports:
        node = file.blocks[0].node
        yield Finding(f"{node.key} imports nothing. Import the code that it tests.", node)
    idle = defaultdict(list)
    for block, name, asserts in file.tests:
        if not asserts:
            idle[block.node].append(quoted(name))
    for node, names in idle.items():
        fault = "asserts nothing, so it proves" if len(names) == 1 else "assert nothing, so they prove"
        yield Finding(f"In {node.key}, {series(names)} {fault} nothing. Add what must be true.", node)


def runner_named(subject: Subject) -> Iterator[Finding]:
    if not subject.is_tested_by_hand and not _has_command(unescaped(subject.section(Topic.TEST_ENVIRONMENT))):
        yield Finding(
            "No command runs the tests. Write the exact one, in backticks, such as `npm test`.",
            subject.place_of(Topic.TEST_ENVIRONMENT),
            missing=Topic.TEST_ENVIRONMENT.value,
        )


def _has_command(text: str) -> bool:
    """Any program counts where it is written as code; in prose, only a well-known runner does."""
    as_code = [match[0].partition("\n")[2] if match[1] else match[0] for match in CODE.finditer(text)]
    return any(_is_command(line, is_code=True) for code in as_code for line in code.splitlines()) or any(
        _is_command(line, is_code=False) for line in text.splitlines()
    )


def _is_command(line: str, *, is_code: bool) -> bool:
    command = LEAD_IN.sub("", line.strip(" \t`~"))
    if says_nothing(command):
        return False
    program, *arguments = command.split()
    if program in WHOLE_COMMANDS or SCRIPT.fullmatch(program):
        return is_code or not SMALL_WORDS & set(arguments)
    is_program = program in RUNNERS or (is_code and PROGRAM.fullmatch(program))
    return bool(is_program and arguments and not SMALL_WORDS & {program, *arguments[:2]})


def contracts_imported(subject: Subject) -> Iterator[Finding | Attest]:
    if subject.spec.get("no_contracts"):
        statement = "The tests, if there are any, use only what the code already has."
        yield Attest(statement, subject.of("contract", "test_code"), "no-contracts")
        return
    files = subject.test_files
    yield from _unimported(subject)
    is_unsure = not all(file.is_readable for file in files)
    if subject.code is None:
        is_unsure |= bool(files)
    else:
        for found in _unknown_imports(subject, subject.code):
            if found:
                yield found
            is_unsure |= found is None
    if is_unsure:
        statement = (
            "The tests import every contract type, and nothing of ours that is in neither contracts nor code."
        )
        yield Attest(statement, subject.of("contract", "test_code"), unchecked=True)


def _unimported(subject: Subject) -> Iterator[Finding]:
    files = subject.test_files
    # Where the imports cannot be read, a type that is never even named is surely not imported.
    unread = "\n".join(block.code for file in files if not file.is_readable for block in file.blocks)
    for contract in subject.contracts:
        unused = [
            quoted(declared.name)
            for declared in contract.types
            if declared.name not in unread
            and not any(
                file.imports_name(name, contract.module_of(declared))
                for name in (declared.name, *contract.makers_of(declared))
                for file in files
            )
        ]
        if unused:
            yield Finding(
                f"No test imports {series(unused, 'or')} from {contract.node.key}. "
                "Use each type in a failing test, or take it out of the contract.",
                contract.node,
            )


def _unknown_imports(subject: Subject, code: Code) -> Iterator[Finding | None]:
    """None stands for an import from a file whose symbols are not known."""
    files, contracts = subject.test_files, subject.contracts
    modules = Modules(
        code, [*(path for each in contracts for path in each.modules), *(f.path for f in files)]
    )
    promised = {declared.name for contract in contracts for declared in contract.declared}
    for file in files:
        if not (file.language and file.is_readable):
            continue
        # One test file may import a helper that another defines.
        known = promised | {name for other in files if other is not file for name in other.defined}
        faults: dict[tuple[Node, str], list[str]] = defaultdict(list)
        for block, found in file.imports:
            if not _is_promised(found, file, known):
                presence = presence_of_import(found, file.language, file.path, modules)
                if presence is Presence.UNINDEXED:
                    yield None
                elif presence is not Presence.FOUND:
                    faults[block.node, found.module] += (
                        [found.name] if found.name not in ("", ALL, DEFAULT) else []
                    )
        for (node, module), names in faults.items():
            what = f"{series(map(quoted, names))} from {quoted(module)}" if names else quoted(module)
            yield Finding(
                f"{node.key} imports {what}, which neither the contracts nor the code have. "
                "Correct the import, or add it to a contract.",
                node,
            )


def _is_promised(found: Import, file: SpecTests, promised: set[str]) -> bool:
    """A module that does not exist yet is fine too, if it is imported for what the contracts declare."""
    if found.name == ALL:
        return not promised.isdisjoint(file.names)
    name = found.local if found.name == DEFAULT else found.name
    is_member = found.module.rpartition(".")[2] in promised and found.module.rpartition(".")[2][:1].isupper()
    return name in promised or is_member or not promised.isdisjoint(file.members_of(found.local))
