from hypothesis import given
from hypothesis import strategies as st

from apm_tui.model import Task
from apm_tui.model.dependencies import Dependencies
from apm_tui.ui.widgets.lanes import NODE, in_order, lay_out
from tests.helpers.screen import story, using


def graph_of(needs, agents="aaaaaaaaaaaaaaaaaaaa"):
    return Dependencies(
        Task(key=key, id=key, title="", state="waiting", agent=agent, depends_on=tuple(needed))
        for (key, needed), agent in zip(needs.items(), agents, strict=False)
    )


def test_a_diamond_with_another_agents_edges_dashed():
    graph = graph_of({"1": "", "2": "1", "3": "1", "4": "23"}, "abaa")
    rows = lay_out(list("1234"), graph)
    assert ["".join(cell.glyph for cell in row).rstrip() for row in rows.values()] == ["*", "├╌*", "* ╎", "*╌╯"]
    assert graph.critical_path() == ["1", "2", "4"]


@given(st.lists(st.sets(st.sampled_from("abcdefgh"), max_size=3), min_size=8, max_size=8))
def test_every_task_is_drawn_once_and_joined_to_each_one_above_that_it_needs(needs):
    graph = graph_of(dict(zip("abcdefgh", needs, strict=True)))
    order = in_order(list(graph.tasks), graph)
    for key, row in lay_out(order, graph).items():
        above = {need for need in graph.needs[key] if order.index(need) < order.index(key)}
        joined = {cell.source for cell in row if cell.glyph in "╰╯├┤┴┼"}
        assert [cell.source for cell in row if cell.glyph == NODE] == [key]
        assert joined <= above and len(above - joined) <= 1  # one lane may run straight into the task


@story
async def test_the_graph_tells_what_waits_and_what_to_do_first(apm):
    async with using(apm.project(), (60, 20)) as user:
        await user.press("g")
        await user.sees("★ 1.2", "╌", "In parallel api-agent 1.2; web-agent 1.3")
        await user.press("l")
        await user.sees("2.1 waits for 1.2, 1.3")
        await user.press("enter")
        await user.sees("─ 2.1 Ship it")
        apm.finish("1.2")
        await user.sees("1.2 reports")
        await user.press("g")
        await user.sees("Deliver first api-agent's report; 1 waiting on it")
