"""What the panes show for a framework that keeps data instead of documents, and gates instead of buses."""

from apm_tui.documents.tree import Node
from apm_tui.model import Action, Message, Page


def digest_page(label: str, sections: dict[str, Node], source: Page | None = None) -> Page:
    """Data from YAML or JSON, laid out for reading."""
    parts = []
    for title, node in sections.items():
        named = [f"- **{name}:** {value.flat()}" for name, value in node.fields.items() if value]
        if body := node.text or "\n".join([*named, *(f"- {item.flat()}" for item in node.items)]):
            parts.append(f"## {title}\n\n{body}")
    return Page(label=label, content="\n\n".join(parts), source=source)


def at_gate(action: Action) -> Message:
    """In a framework without buses, what waits for the user is shown in their place."""
    page = action.material[0] if action.material else Page(label="Gate", content=action.summary)
    kind = "gate" if action.kind == "approve" else "waiting"
    return Message(kind=kind, agent=action.chat, page=page, tasks=action.tasks, summary=action.summary)
