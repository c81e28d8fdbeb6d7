"""Bold, code and links within one line of Markdown. The first frame does without this module's parser."""

import re

from markdown_it import MarkdownIt
from rich.text import Text

from apm_tui.ui.widgets.look import Look

# No HTML, entities or escapes: `<slug>`, `List<int>` and `a\b` are text here.
_PARSER = MarkdownIt("zero").enable(["backticks", "emphasis", "strikethrough", "link", "image"])


def styled_inline(source: str, look: Look) -> Text:
    if not re.search(r"[*`~]|\]\(", source):
        return Text(source)
    text = Text()
    styles: list[str] = []
    links = []
    for token in _PARSER.parseInline(source)[0].children or ():
        if token.markup.startswith("_"):  # as in __init__.py
            text.append(token.markup, " ".join(styles))
        elif token.nesting == 1:
            styles.append({"strong": "bold", "em": "italic", "s": "strike"}.get(token.tag, "underline"))
            links.append(token.attrs.get("href"))
        elif token.nesting == -1:
            styles.pop()
            if target := links.pop():
                text.append(f" ({target})", look.muted)
        else:
            text.append(token.content, " ".join([*styles, look.code] if token.type == "code_inline" else styles))
    return text
