"""`apm-tui demo`."""

from argparse import Namespace

from apm_tui.cli.common import settings
from apm_tui.cli.output import require_terminal
from apm_tui.demo import Demo
from apm_tui.demo.plain_repository import ChatsDemo
from apm_tui.ui.app import ApmApp
from apm_tui.ui.launch import launch


def demo(options: Namespace) -> int:
    require_terminal()
    with ChatsDemo(settings()) if options.chats else Demo(settings()) as stage:
        app = ApmApp(stage.project, stage.chats, coach=stage.coach)
        stage.is_relayed = lambda: app.session.engine.supervisor.relay_status.mode == "on"
        launch(app, stage.close)
    return 0
