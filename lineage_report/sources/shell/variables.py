"""Walks a script's commands, fills in variables whose values are certain, and follows text through pipes."""

import re
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from typing import NamedTuple

from tree_sitter import Node

from lineage_report.sources.shell.syntax import MAX_DEPTH, LimitError, Script, Text, Variable, Word
from lineage_report.sql.quote_patterns import STRING, line_comment

# The prefix of the placeholder for a variable whose value is unknown: `$day` becomes `shell_unknown_day__`,
# which is a valid identifier in every SQL dialect.
UNKNOWN = "shell_unknown_"

_ASSIGNMENT = re.compile(r"([A-Za-z_]\w*)(\+?)=(\(?)")
_ASSIGNED = re.compile(r"\b(\w++)\+?=")
_COMMENT = re.compile(f"({STRING})|{line_comment('--')}")
# The environment variables that tell a client its database.
_CLIENT_SETTINGS = ("PGDATABASE", "PGOPTIONS", "SQLCMDDBNAME", "SNOWSQL_DATABASE", "SNOWSQL_SCHEMA")
_SETTERS = ("read", "unset", "getopts", "mapfile", "let", "printf")
_SETS_UP_THE_SHELL = re.compile(r"(?:^/etc/(?:profile|bash)[\w./-]*|/\.\w*(?:rc|profile)|/bin/activate)$")
# Types of node in the syntax tree.
_COMMANDS = ("command", "declaration_command", "unset_command", "variable_assignment", "variable_assignments")
_REPEATED = ("while_statement", "for_statement", "c_style_for_statement", "function_definition", "ERROR")
_BRANCHES = ("if_statement", "elif_clause", "else_clause", "case_item", "subshell", "process_substitution")
_CHAINS = ("list", "pipeline", "redirected_statement", "negated_command")


def unknown(name: str) -> str:
    return f"{UNKNOWN}{name if name.isalnum() or name.isidentifier() else ''}__"


def check_depth(depth: int) -> None:
    if depth > MAX_DEPTH:
        raise LimitError(f"nests commands over {MAX_DEPTH} deep. Close its brackets, or leave it out.")


class Command(NamedTuple):
    words: list[Text]
    stdin: Text | None
    environment: dict[str, str]
    # The files that are its standard input, by `<` or from `cat`.
    input_files: list[str]


class Expander:
    """Reads a script into `commands`, and the statements that have a syntax error into `errors`."""

    def __init__(self, script: Text) -> None:
        self.commands: list[Command] = []
        self.errors: list[Text] = []
        self._assignment_counts = Counter(_ASSIGNED.findall(script.value))
        # Each known value, with the step at which it was assigned. A step is one command.
        self._values: dict[str, tuple[Text, int]] = {}
        self._step = self._loop_start = self._last_function_call = 0
        # The variables that each open branch, loop or function has assigned.
        self._blocks: list[set[str]] = [set()]
        self._printed_files: list[str] = []
        self._functions: set[str] = set()
        self._set_by_functions: set[str] = set()
        # A limit on the total text that variables expand to, so that repeated `a=$a$a` cannot fill memory.
        self._characters_left = 1_000_000 + 20 * len(script.value)
        self._run(script)

    def _run(self, text: Text) -> Text | None:
        script = Script(text)
        if script.root.has_error:
            statements = [script.root] if script.root.is_error else script.root.children
            self.errors += [Text(script.source(x), script.line(x)) for x in statements if x.has_error]
        return self._walk(script, script.root)

    def _walk(self, script: Script, node: Node) -> Text | None:
        """Follow the commands in a node, and return what they print, if that is known."""
        if node.type in _COMMANDS or node.type in _CHAINS:
            return self._chain(script, node)
        if node.type == "command_substitution":
            return self._text(script.words([node])[0])
        if node.type not in (*_REPEATED, *_BRANCHES):
            outputs = [self._walk(script, child) for child in node.named_children if child.type != "comment"]
            return outputs[0] if len(outputs) == 1 else None
        if node.is_error:
            check_depth(sum(child.type == "$(" for child in node.children))
        with self._block(repeats=node.type in _REPEATED) as assigned:
            if variable := node.child_by_field_name("variable"):
                self._assign(script.source(variable), None)
            for child in node.named_children:
                if node.is_error or child.type in ("elif_clause", "else_clause"):
                    self._forget(assigned)
                output = self._walk(script, child)
            if name := node.child_by_field_name("name"):
                self._functions.add(script.source(name))
                self._set_by_functions |= assigned
        return output if node.type == "subshell" and node.named_child_count == 1 else None

    def _chain(self, script: Script, node: Node) -> Text | None:
        """Follow commands that are joined by `|`, `&&` or `||`."""
        links: list[tuple[str, list[Node]]] = [("", [])]
        pending = [node]
        while pending:
            part = pending.pop()
            if part.type in _CHAINS:
                pending += reversed(part.children)
            elif part.type in ("|", "|&", "&&", "||"):
                links.append((part.type, []))
            elif part.type not in ("!", "comment"):
                links[-1][1].append(part)
        output = None
        for operator, parts in filter(lambda link: link[1], links):
            if parts[0].type in _COMMANDS:
                files = self._printed_files if operator == "|" else []
                output = self._command(
                    script, parts, output if operator == "|" else None, files, not operator
                )
                continue
            with self._block():
                output, *_ = [self._walk(script, part) for part in parts]
        return output

    def _command(
        self, script: Script, parts: list[Node], stdin: Text | None, files: list[str], certain: bool
    ) -> Text | None:
        """Follow a simple command and its redirects. It is `certain` if it runs whenever its block does."""
        self._step += 1
        first, *redirects = parts
        nodes, is_redirected = [], False
        for node in ([first] if first.type == "variable_assignment" else first.children) + redirects:
            if not node.type.endswith("_redirect"):
                nodes.append(node)
                continue
            operator, *targets = (child for child in node.children if child.type != "file_descriptor")
            is_redirected |= script.source(node).startswith((">", "1>", "&>")) and operator.type != ">&"
            # The parser takes the arguments after a redirect for more of its targets.
            nodes += targets[1:]
            for word in script.words(targets[:1]):
                heredoc = script.heredoc(operator)
                text = self._text(heredoc or word)
                stdin = text if heredoc or operator.type == "<<<" else stdin
                files = [text.value] if operator.type == "<" else files
        declares = first.type == "declaration_command"
        arguments, assigned = self._arguments(script.words(nodes), declares)
        if declares or not arguments:
            for name, value in assigned.items():
                self._assign(name, value if certain else None)
            return None
        # The parser takes a misplaced keyword for the name of a program.
        if arguments[0].value in ("do", "then", "else", "{"):
            self.errors.append(Text(script.source(first), script.line(first)))
        self._note_assignments(arguments, stdin if certain else None)
        settings = {name: known for name in _CLIENT_SETTINGS if (known := self._value(name))} | assigned
        environment = {name: text.value for name, text in settings.items()}
        self.commands.append(Command(arguments, stdin, environment, files))
        self._printed_files = [each.value for each in arguments[1:]] if arguments[0].value == "cat" else files
        return None if is_redirected else _printed(arguments, stdin)

    @contextmanager
    def _block(self, repeats: bool = False) -> Iterator[set[str]]:
        """Enter a branch, a loop or a function, and yield the set of variables assigned in it.

        Their values are unknown after the block, because it may not have run.
        """
        check_depth(len(self._blocks))
        outer_start, self._step = self._loop_start, self._step + 1
        self._loop_start = self._step if repeats else outer_start
        self._blocks.append(set())
        yield self._blocks[-1]
        self._forget(self._blocks[-1])
        self._blocks[-2].update(self._blocks[-1])
        self._blocks.pop()
        self._loop_start = outer_start

    def _forget(self, names: set[str]) -> None:
        for name in names:
            self._values.pop(name, None)

    def _assign(self, name: str, value: Text | None) -> None:
        self._blocks[-1].add(name)
        if value is None:
            self._values.pop(name, None)
        else:
            self._values[name] = value, self._step

    def _value(self, name: str) -> Text | None:
        value, step = self._values.get(name, (None, 0))
        # By a loop's second round, or by the time that a function is called, another assignment may have run.
        outdated = step < self._loop_start and self._assignment_counts[name] > 1
        overwritten = step < self._last_function_call and name in self._set_by_functions
        if value is None or outdated or overwritten or len(value.value) > self._characters_left:
            return None
        self._characters_left -= len(value.value)
        return value

    def _arguments(self, words: list[Word], declares: bool) -> tuple[list[Text], dict[str, Text]]:
        """A command's arguments, and the assignments before them or after a word like `export`."""
        arguments: list[Text] = []
        assigned: dict[str, Text] = {}
        for word in words:
            head = word.parts[0] if word.parts and isinstance(word.parts[0], str) else ""
            if (declares or not arguments) and (match := _ASSIGNMENT.match(head)):
                name, appends, is_array = match.groups()
                earlier = [Variable("" if is_array else name)] if appends or is_array else []
                assigned[name] = self._text(Word(word.line, [*earlier, head[match.end() :], *word.parts[1:]]))
            else:
                text = self._text(word)
                arguments += [text] if word.quoted else [Text(x, text.line) for x in text.value.split()]
        return arguments, assigned

    def _note_assignments(self, arguments: list[Text], stdin: Text | None) -> None:
        """Record the variables that a command may change, if it calls a function or a builtin like `read`."""
        name, *rest = (argument.value for argument in arguments)
        if name in self._functions:
            self._last_function_call = self._step
        elif name == "read" and rest[-3:-1] in (["-d", ""], ["-rd", ""]):
            self._assign(rest[-1], stdin)
        elif name in ("source", ".") and not (rest and _SETS_UP_THE_SHELL.search(rest[0])):
            # The other file may set any variable.
            for variable in list(self._values):
                self._assign(variable, None)
        elif name in _SETTERS:
            for variable in rest:
                self._assign(variable.partition("=")[0], None)

    def _text(self, word: Word) -> Text:
        """Return a shell word's text, with its variables and command substitutions filled in.

        Line breaks that the shell removes are put back at the next line break, to keep the line numbers.
        """
        pieces: list[str | Text] = []
        removed_breaks = 0
        for part in word.parts:
            if isinstance(part, int):
                removed_breaks += part
            elif isinstance(part, str):
                pieces.append(part.replace("\n", "\n" * (removed_breaks + 1), 1))
                removed_breaks *= "\n" not in part
            elif isinstance(part, Variable):
                pieces.append(self._value(part.name) or unknown(part.name))
            else:
                with self._block():
                    output = self._run(part)
                pieces.append(Text(output.value.rstrip("\n"), output.line) if output else unknown(""))
        filled = [piece for piece in pieces if isinstance(piece, Text) or piece.strip(";\n")]
        if len(filled) == 1 and isinstance(filled[0], Text):
            return filled[0]
        return Text("".join(p if isinstance(p, str) else _on_one_line(p.value) for p in pieces), word.line)


def _on_one_line(value: str) -> str:
    return _COMMENT.sub(r"\1", value).replace("\n", " ") if "\n" in value else value


def _printed(arguments: list[Text], stdin: Text | None) -> Text | None:
    name = arguments[0].value if arguments else ""
    if name == "tee" or (name == "cat" and all(each.value == "-" for each in arguments[1:])):
        return stdin
    printed = [each for each in arguments[1:] if each.value not in ("-e", "-n", "%s", "%s\\n")]
    if printed and (name == "echo" or (name == "printf" and "%" not in printed[0].value)):
        text = " ".join(each.value for each in printed)
        # A written \n normally becomes a space, so that the SQL keeps its line number in the script. But an
        # SQL comment or a client command ends only at a real line break.
        needs_lines = re.search(r"--|\\[^nt]", text)
        return Text(text.replace("\\n", "\n" if needs_lines else " "), printed[0].line)
    return None
