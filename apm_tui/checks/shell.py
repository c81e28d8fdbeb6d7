"""A command line as the programs that it runs, in order."""

import posixpath
import threading
from dataclasses import dataclass, field, replace
from typing import NamedTuple

import tree_sitter_bash
from tree_sitter import Language, Node, Parser

LONGEST_LINE = 200_000
_DEEPEST = 150
_PARSER, _PARSING = Parser(Language(tree_sitter_bash.language())), threading.Lock()
_GROUPS = ("program", "list", "subshell", "compound_statement")
_SHELLS = ("sh", "bash", "zsh", "dash")


@dataclass(frozen=True)
class StepContext:
    """What the line around a program does with its result."""

    decides: bool = True  # if it fails, the line's exit status is not 0
    filters: tuple[tuple[str, ...], ...] = ()  # the programs that its output is piped through
    targets: tuple[str, ...] = ()  # the files that its output goes to
    in_background: bool = False
    is_optional: bool = False  # it stands after `||` or in a branch, so it may not have run
    is_captured: bool = False  # by `$(...)`
    input: str = ""  # a here-document


@dataclass(frozen=True)
class ShellStep:
    """One program of a command line, with its arguments."""

    words: tuple[str, ...]
    folder: str
    context: StepContext

    @property
    def program(self) -> str:
        return posixpath.basename(self.words[0])


class ParsedLine(NamedTuple):
    steps: list[ShellStep]
    is_whole: bool  # False for a line that is too long or too deeply nested, of which steps are missing


def parse_line(line: str, folder: str = "/") -> ParsedLine:
    if len(line) > LONGEST_LINE:
        return ParsedLine([], is_whole=False)
    walk = _Walk(folder, has_pipefail="pipefail" in line)
    walk.script(line, StepContext(), 0)
    return ParsedLine(walk.steps, walk.is_whole)


def steps_of(line: str, folder: str = "/") -> list[ShellStep]:
    return parse_line(line, folder).steps


def _text(node: Node) -> str:
    return (node.text or b"").decode(errors="replace")


def _word(node: Node) -> str:
    if node.type in ("string", "raw_string"):
        return _text(node)[1:-1].replace('\\"', '"')
    if node.type in ("concatenation", "command_name"):
        return "".join(map(_word, node.children))
    return _text(node)


@dataclass
class _Walk:
    folder: str
    has_pipefail: bool
    stops_on_error: bool = False
    is_whole: bool = True
    steps: list[ShellStep] = field(default_factory=list)

    def script(self, text: str, context: StepContext, depth: int) -> None:
        with _PARSING:
            tree = _PARSER.parse(text.encode(errors="replace"))
        self.visit(tree.root_node, context, depth)

    def visit(self, node: Node, context: StepContext, depth: int) -> None:
        if node.type in ("function_definition", "comment"):
            return
        if depth > _DEEPEST:
            self.is_whole = False
        elif node.type == "command":
            self._command(node, context, depth + 1)
        elif node.type == "pipeline":
            self._pipeline(node, context, depth + 1)
        elif node.type == "redirected_statement":
            self._redirected(node, context, depth + 1)
        elif node.type in _GROUPS:
            self._sequence(node, context, depth + 1)
        else:
            is_branch = node.type in ("if_statement", "case_statement")
            inner = replace(context, decides=False, is_optional=context.is_optional or is_branch)
            inner = replace(inner, is_captured=context.is_captured or node.type == "command_substitution")
            for child in node.named_children:
                self.visit(child, inner, depth + 1)

    def _sequence(self, node: Node, context: StepContext, depth: int) -> None:
        folder = self.folder
        members = [child for child in node.named_children if child.type != "comment"]
        for member in members:
            before = member.prev_sibling.type if member.prev_sibling else ""
            after = member.next_sibling.type if member.next_sibling else ""
            counts = after == "&&" or (after not in ("||", "&") and (member is members[-1] or self.stops_on_error))
            inner = replace(
                context,
                decides=context.decides and counts,
                in_background=context.in_background or after == "&",
                is_optional=context.is_optional or before == "||",
            )
            # The grammar hangs the redirect of `a && b > c` on the whole list.
            if node.type == "list" and member is not members[-1]:
                inner = replace(inner, targets=(), input="")
            self.visit(member, inner, depth)
        if node.type == "subshell":
            self.folder = folder

    def _pipeline(self, node: Node, context: StepContext, depth: int) -> None:
        members = [child for child in node.named_children if child.type != "comment"]
        for index, member in enumerate(members):
            later = tuple(map(_words_in, members[index + 1 :]))
            decides = context.decides and (self.has_pipefail or not later)
            self.visit(member, replace(context, decides=decides, filters=(*later, *context.filters)), depth)

    def _redirected(self, node: Node, context: StepContext, depth: int) -> None:
        following: list[Node] = []
        redirects = node.children_by_field_name("redirect")
        for redirect in redirects:
            if redirect.type == "heredoc_redirect":
                for child in redirect.named_children:
                    if child.type == "heredoc_body":
                        context = replace(context, input=_text(child))
                    elif child.type == "file_redirect":
                        redirects.append(child)
                    elif not child.type.startswith("heredoc"):
                        following.append(child)
            elif target := _output_file(redirect):
                context = replace(context, targets=(*context.targets, target))
        if body := node.child_by_field_name("body"):
            self.visit(body, context, depth)
        for child in following:
            self.visit(child, replace(context, targets=(), input=""), depth)

    def _command(self, node: Node, context: StepContext, depth: int) -> None:
        for child in node.named_children:
            if b"$(" in (child.text or b""):
                self.visit(child, StepContext(decides=False), depth)
        if not (words := _words_in(node)):
            return
        program = posixpath.basename(words[0])
        if program in ("cd", "pushd") and len(words) > 1:
            self.folder = posixpath.normpath(posixpath.join(self.folder, words[-1]))
        elif program == "set" and len(words) > 1 and "e" in words[1]:
            self.stops_on_error = words[1].startswith("-")
        if len(words) > 2 and posixpath.basename(words[-3]) in _SHELLS and words[-2] in ("-c", "-lc", "-ec"):
            folder = self.folder
            self.script(words[-1], context, depth)
            self.folder = folder
        else:
            self.steps.append(ShellStep(words, self.folder, context))


def _words_in(node: Node) -> tuple[str, ...]:
    if node.type == "redirected_statement":
        node = node.child_by_field_name("body") or node
    name = node.child_by_field_name("name") if node.type == "command" else None
    return tuple(map(_word, (name, *node.children_by_field_name("argument")))) if name else ()


def _output_file(redirect: Node) -> str:
    target = redirect.child_by_field_name("destination")
    is_output = _text(redirect).startswith((">", "1>", "&>")) and not _text(redirect).startswith((">&", "1>&"))
    return _word(target) if target and is_output else ""
