"""Extracts the plain text of comments, and decides which comments belong to a declaration."""

import re
from bisect import bisect_left
from textwrap import dedent

from translator.frontend.csharp.syntax.preprocessor import Code
from translator.ir.source import Span

_BLANK_LINE = re.compile(r"\n[^\S\n]*\n")
_SAME_LINE = re.compile(r"[^\S\n]*,?[^\S\n]*")
_CODE_LINE = re.compile(r"[;{}][ \t]*$", re.MULTILINE)
_STARRED_MARGIN = re.compile(r"[ \t]*\*+")
_DOC_SECTION = re.compile(r"""<(?:(?:type)?param\s+name\s*=\s*["']([^"'<>]*)["']\s*|(returns))>\s*(?=(</)?)""")
_DOC_REFERENCE = re.compile(r"""<\w+\s+(?:cref|name|langword|href)\s*=\s*["'](?:\w:)?([^"'<>]*)["']\s*/>""")
_DOC_TAG = re.compile(
    r"</?(?:summary|remarks|param|typeparam|returns|value|example|exception|para|code|c|b|i|em|br|see|seealso|list"
    r"|listheader|item|term|description|inheritdoc|include|a|p)(?:\s+\w+\s*=[^<>]*)?\s*/?>"
)
_ENTITIES = {"&lt;": "<", "&gt;": ">", "&quot;": '"', "&apos;": "'", "&amp;": "&"}


def comments_between(code: Code, start: int, end: int) -> list[Span]:
    first, last = [bisect_left(code.comments, offset, key=lambda span: span.start) for offset in (start, end)]
    return code.comments[first:last]


def has_blank_line(text: str, start: int, end: int) -> bool:
    return _BLANK_LINE.search(text, start, end) is not None


def trails(comment: Span, end: int) -> bool:
    """Whether the comment is the next thing after the offset `end`, on the same line."""
    return end <= comment.start and _SAME_LINE.fullmatch(comment.source.text, end, comment.start) is not None


def paragraphs(comments: list[Span]) -> list[list[Span]]:
    """Groups consecutive `//` lines, or consecutive `///` lines. Any other comment is a group by itself."""
    runs: list[list[Span]] = []
    for comment in comments:
        if runs and _continues(runs[-1][-1], comment):
            runs[-1].append(comment)
        else:
            runs.append([comment])
    return runs


def paragraph_text(paragraph: list[Span]) -> str:
    mark = _mark(paragraph[0])
    if mark.startswith("/*"):
        text = _block_text(paragraph[0].text[2:-2])
    else:
        text = dedent("\n".join([comment.text.lstrip("/").rstrip() for comment in paragraph]))
    return (_without_xml(text) if len(mark) == 3 else text).strip("\n")


def declaration_comment(leading: list[Span], start: int, others: list[Span]) -> str:
    """Joins the `leading` comments of the declaration at `start` with the `others`, which are inside or after it.

    Commented-out code above a blank line is not about the declaration, so it is left out with all that precedes it.
    """
    texts = [paragraph_text(paragraph) for paragraph in reversed(paragraphs(others))]
    is_adjacent = True
    for paragraph in reversed(paragraphs(leading)):
        is_apart = has_blank_line(paragraph[0].source.text, paragraph[-1].end, start)
        is_adjacent &= not is_apart
        text = paragraph_text(paragraph)
        if not is_adjacent and _CODE_LINE.search(text):
            break
        texts.append(text + "\n" if text and is_apart else text)
        start = paragraph[0].start
    return "\n".join([text for text in reversed(texts) if text]).strip("\n")


def _mark(comment: Span) -> str:
    opening = comment.source.text[comment.start : comment.start + 4]
    return opening[:3] if opening[:3] in ("///", "/**") and opening[3:] not in ("/", "*") else opening[:2]


def _continues(previous: Span, comment: Span) -> bool:
    gap = comment.source.text[previous.end : comment.start]
    return _mark(previous) == _mark(comment) and _mark(comment)[1] == "/" and gap.strip(" \t") == "\n"


def _block_text(inside: str) -> str:
    first, *rest = [line.rstrip() for line in inside.strip("*").split("\n")]
    margins = [_STARRED_MARGIN.match(line) for line in rest]
    if all(margin or not line for margin, line in zip(margins, rest, strict=True)):
        rest = [line[margin.end() :] if margin else line for margin, line in zip(margins, rest, strict=True)]
    return first.strip() + "\n" + dedent("\n".join(rest))


def _without_xml(text: str) -> str:
    """`<param name="n">The count.</param>` becomes `n: The count.`"""
    text = _DOC_SECTION.sub(lambda tag: "" if tag[3] else f"{tag[1] or 'Returns'}: ", text)
    text = _DOC_TAG.sub("", _DOC_REFERENCE.sub(r"\1", text))
    for entity, character in _ENTITIES.items():
        text = text.replace(entity, character)
    return "\n".join([line.strip() for line in text.split("\n") if line.strip()])
