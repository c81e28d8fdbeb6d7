"""Keys, clicks and pastes that come in one write to a real terminal act in the order given."""

from tests.helpers.terminal import COMMAND, eventually


def click(column, row):
    return f"\x1b[<0;{column};{row}M\x1b[<0;{column};{row}m"


def paste(text):
    return f"\x1b[200~{text}\x1b[201~"


def test_one_write_of_clicks_keys_and_pastes_neither_crashes_nor_changes_order(tmux, apm):
    apm.finish("1.2")
    apm.dispatch("1.3")
    pane = tmux.open(f"{COMMAND}; sleep 600", (120, 30), apm.root)

    def write(text):
        tmux("send-keys", "-t", pane, "-l", text)

    def clipboard():
        return tmux("list-buffers", "-F", "#{buffer_sample}")

    tmux.shows(pane, "live", "Unproven")
    row = next(number for number, line in enumerate(tmux.screen(pane).split("\n"), 1) if "is on the bus" in line)
    write(":")
    tmux.shows(pane, "Commands", "Copy the command")
    write(click(20, 15) + "zzz" + click(20, 15))  # the letters leave no row under the first click
    tmux.shows(pane, "zzz", "Nothing matches")
    tmux.press(pane, "C-c")
    for opener in ":p/":  # clicks before a dialog is drawn, and after it has closed
        write(opener + click(20, 5) + "zzz" + click(20, 4) + "\x03" + click(60, 25))
    write(click(20, row) + "c")
    eventually(lambda: " web-agent" in clipboard(), lambda: tmux.screen(pane))
    write("nr" + paste("Pasted words") + "\r")
    eventually(lambda: "Pasted words" in tmux("show-buffer"), lambda: tmux.screen(pane))
