"""Moving about the dashboard."""

from apm_tui.ui.actions import diffs
from apm_tui.ui.actions.context import ActionContext, Handler
from apm_tui.ui.widgets.rows import movement


def cursor(action: str) -> Handler:
    def handle(context: ActionContext) -> None:
        board = context.board
        board.is_carrying = False
        if board.is_reading:
            board.reader.step(movement(action, board.reader.size.height))
            board.advise()
        else:
            board.listing.move(movement(action, board.listing.size.height))
            board.selected()

    return handle


def scroll_reader(rows: int) -> Handler:
    return lambda context: context.board.reader.move(rows)


def through_tabs(step: int) -> Handler:
    def handle(context: ActionContext) -> None:
        context.board.reader.turn(step)
        context.board.advise()

    return handle


def to_list(index: int) -> Handler:
    return lambda context: context.board.pick(context.board.lists[index])


def through_panes(step: int) -> Handler:
    def handle(context: ActionContext) -> None:
        board = context.board
        reader_index = len(board.lists)
        index = reader_index if board.is_reading else board.lists.index(board.listing)
        index = (index + step) % (reader_index + 1)
        if index == reader_index:
            board.activate(reading=True)
        else:
            board.pick(board.lists[index])

    return handle


def next_action(context: ActionContext) -> None:
    """In a diff this key goes to the next hunk, as it does in a pager."""
    reader = context.board.reader
    if reader.shows_cursor and reader.file_at(reader.cursor):
        diffs.jump(1, by_hunk=True)(context)
        return
    context.board.next.move(1)
    context.board.follow_next()


def back(context: ActionContext) -> None:
    if context.engine.cancel_countdown():
        context.refresh_view()
        context.say("Cancelled; that message is left to you")
    elif context.board.is_reading:
        context.board.activate(reading=False)
    elif context.board.is_on_stage:
        context.board.fold(True)
