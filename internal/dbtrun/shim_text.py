"""Finds and replaces calls in SQL of any dialect, and leaves the rest of the text as it is."""

from __future__ import annotations

import re
from collections.abc import Callable

# A lone quote matches nothing here, so that an unclosed one is scanned once and not from every quote.
SKIPPED = re.compile(
    r"""--[^\n]*|/\*.*?(?:\*/|\Z)|'(?:[^'\\]|\\.|\\(?='))*(?:'|\Z)|"[^"]*(?:"|\Z)|`[^`]*(?:`|\Z)""", re.DOTALL
)


def masked(sql: str) -> str:
    """Returns text of the same length, with comments blanked and the insides of quotes filled."""

    def mask(match: re.Match[str]) -> str:
        text = match[0]
        return " " * len(text) if text[0] in "-/" else (text[0] + "~" * (len(text) - 2) + text[0])[: len(text)]

    return SKIPPED.sub(mask, sql)


def substitute(pattern: str, replacement: str | Callable[[str], str], sql: str) -> str:
    """Replaces the pattern's first group wherever the pattern matches code. In a string, \\1 stands for that group."""
    parts, done = [], 0
    for match in re.finditer(pattern, masked(sql), re.IGNORECASE):
        start, end = match.span(1)
        old = sql[start:end]
        parts += [sql[done:start], replacement(old) if callable(replacement) else replacement.replace(r"\1", old)]
        done = end
    return "".join(parts) + sql[done:]


def uncommented(sql: str) -> str:
    return SKIPPED.sub(lambda match: " " if match[0][0] in "-/" else match[0], sql)


def replace_calls(sql: str, names: str, expand: Callable[[str, list[str]], str | None]) -> str:
    """Replaces the calls whose name matches, innermost first, unless expand returns None."""
    # An open bracket is the name of its call, if that is wanted, and its arguments so far.
    stack: list[tuple[str | None, str, list[list[str]]]] = [(None, "", [[]])]
    done = 0
    for token in re.finditer(rf"(?<![\w.$])({names})\s*\(|[(\[,)\]]", masked(sql), re.IGNORECASE):
        name, opening, arguments = stack[-1]
        arguments[-1].append(sql[done : token.start()])
        text, done = sql[token.start() : token.end()], token.end()
        if text[-1] in "([":
            stack.append((token[1] and token[1].lower(), text, [[]]))
        elif text == ",":
            arguments.append([])
        elif len(stack) > 1:
            stack.pop()
            given = ["".join(argument) for argument in arguments]
            values = [uncommented(argument).strip() for argument in given] if name else []
            call = name and expand(name, [] if values == [""] else values)
            stack[-1][2][-1].append(call or opening + ",".join(given) + text)
        else:
            return sql
    if len(stack) > 1:
        return sql
    return ",".join("".join(argument) for argument in stack[0][2]) + sql[done:]


def requote(message: str, ran: str, written: str) -> str:
    """Makes an error about rewritten SQL quote the most alike line of the SQL as it was written."""
    quote = re.search(r"^( *LINE (\d+): .*)\n( *)\^", message, re.MULTILINE)
    if not quote:
        return message

    def words(text: str) -> set[str]:
        return set(re.findall(r"\w+", text.lower()))

    lines = ran.split("\n")
    at = int(quote[2]) - 1
    named = words(" ".join(re.findall(r'"([^"\n]+)"|$', message.strip().split("\n")[0])[:1]))
    pointed = words("".join(re.findall(r"\w+", quote[1][len(quote[3]) :])[:1]))
    own, near = words(quote[1].partition(": ")[2]), words(" ".join(lines[max(0, at - 2) : at + 3]))

    def likeness(numbered: tuple[int, str]) -> tuple[int, ...]:
        found = words(numbered[1])
        return (*(len(found & wanted) for wanted in (named, pointed, own, near)), -len(found))

    number, line = max(enumerate(written.split("\n"), 1), key=lambda n: likeness((n[0], n[1].partition("--")[0])))
    found = f"LINE {number}: {line}" if any(likeness((number, line))[:-1]) else ""
    return message[: quote.start()] + found + message[quote.end() :]
