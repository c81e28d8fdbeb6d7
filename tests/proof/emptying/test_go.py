from tests.helpers.emptying import all_emptied, names_changed
from tests.helpers.runners import CheckedFolder, need_runners

SOURCE = """package main

import (
	"errors"
	"strings"
)

type Box[T any] struct{ item T }

func (b *Box[T]) Get() (T, error) {
	return b.item, errors.New("1")
}

func builder(strings *strings.Builder, new int) *strings.Builder { return strings }

func named() (count int, text string) { count = 1
	return count, strings.Repeat("a", 2)
}

func stops() { // always
	panic("stop")
}

func nothing() error { return nil }
"""
USE = """package main
func main() {
	item, err := (&Box[int]{7}).Get()
	count, text := named()
	stops()
	println(item, err == nil, builder(nil, 0) == nil, count, text == "")
}
"""


def test_methods_are_named_with_their_type():
    assert names_changed("a.go", SOURCE, SOURCE.replace("1", "2").replace("always", "")) == ["Box.Get", "named"]
    assert "nothing" not in names_changed("a.go", "", SOURCE)


def test_emptied_go_compiles_and_returns_zero_values(tmp_path):
    need_runners("go")
    files = {"go.mod": "module m\ngo 1.19\n", "a.go": all_emptied("a.go", SOURCE), "use.go": USE}
    project = CheckedFolder(tmp_path / "project", files)

    project.run("go run .")

    assert project.output == "0 true true 0 true\n"
