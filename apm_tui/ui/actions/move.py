"""Moving about the dashboard."""

from apm_tui.ui.actions.desk import Desk, Handler
from apm_tui.ui.widgets.rows import movement


def cursor(action: str) -> Handler:
    def handle(desk: Desk) -> None:
        board = desk.board
        board.is_carrying = False
        if board.is_reading:
            board.reader.step(movement(action, board.reader.size.height))
            board.advise()
        else:
            board.listing.move(movement(action, board.listing.size.height))
            board.selected()

    return handle


def scroll_reader(rows: int) -> Handler:
    return lambda desk: desk.board.reader.move(rows)


def through_tabs(step: int) -> Handler:
    def handle(desk: Desk) -> None:
        desk.board.reader.turn(step)
        desk.board.advise()

    return handle


def to_list(index: int) -> Handler:
    return lambda desk: desk.board.pick(desk.board.lists[index])


def through_panes(step: int) -> Handler:
    def handle(desk: Desk) -> None:
        board = desk.board
        reader_index = len(board.lists)
        index = reader_index if board.is_reading else board.lists.index(board.listing)
        index = (index + step) % (reader_index + 1)
        if index == reader_index:
            board.activate(reading=True)
        else:
            board.pick(board.lists[index])

    return handle


def next_action(desk: Desk) -> None:
    desk.board.next.move(1)
    desk.board.follow_next()


def back(desk: Desk) -> None:
    if desk.relay.cancel():
        desk.host.refresh_view()
        desk.say("Cancelled; that message is left to you")
    elif desk.board.is_reading:
        desk.board.activate(reading=False)
    elif desk.board.is_on_stage:
        desk.board.fold(True)
