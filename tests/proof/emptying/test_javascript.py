import json

import pytest

from apm_tui.proof.emptying import changed_outside_functions
from tests.helpers.emptying import all_emptied, names_changed
from tests.helpers.runners import CheckedFolder, need_runners


@pytest.mark.parametrize(
    ("source", "names"),
    [
        ("class A { f() { return 1 } g = () => 1 }", ["A.f", "A.g"]),
        ("exports.f = function () { return [].map(x => 1) }", ["exports.f"]),
        ("export default async () => 1; const o = { f() { return 1 }, g: () => 1 }", ["default", "f", "g"]),
        ("function outer() { const inner = () => 1; return inner }", ["outer.inner"]),
        ("app.get('/', (request) => request.map(x => 1))", ["app.get callback"]),
        ("const View = memo(() => <p>{1}</p>)", ["View"]),
        ("(function umd() { function f() { return 1 } use(1) })()", ["f"]),
        ("(function (factory) { factory() })(function () { function f() { return 1 } use(1) })", ["f"]),
        ("function f() { return 0 /* 1 */ }", []),
        ("if (import.meta.vitest) { it('a', () => 1) }", []),
    ],
)
@pytest.mark.parametrize("path", ["a.jsx", "a.tsx"])
def test_the_innermost_named_function_has_changed(path, source, names):
    assert names_changed(path, source, source.replace("1", "2")) == names


@pytest.mark.parametrize(
    ("after", "has_changed"), [('const A = ["1",]', False), ("const A = [1];", True), ("const A = ['1', ''];", True)]
)
def test_a_constant_changes_by_its_value_and_not_its_style(after, has_changed):
    assert changed_outside_functions("a.js", b"const A = ['1'];", after.encode()) == has_changed


def test_emptied_javascript_runs_and_does_nothing(tmp_path):
    need_runners("node")
    source = """
        class Base {}
        export class Derived extends Base { constructor() { super()
          this.a = 1 } get b() { return 1 } set b(value) { throw value } }
        export function* counts() { yield 1 }
        export const later = async () => ({ a: 1 })
    """
    use = """
        import { Derived, counts, later } from "./a.mjs";
        const made = new Derived();
        made.b = 2;
        console.log(JSON.stringify([made, made.b, [...counts()], await later()]));
    """
    project = CheckedFolder(tmp_path / "project", {"a.mjs": all_emptied("a.mjs", source), "use.mjs": use})

    project.run("node use.mjs")

    assert project.output == "[{},null,[],null]\n"


def test_emptied_typescript_passes_the_strictest_check_and_does_nothing(tmp_path):
    need_runners("node", "tsc")
    source = """
        const factor = 2;
        class Base {}
        export class Derived extends Base {
          readonly a: number;
          constructor(public given: number) { super(); this.a = given * factor; }
          get b() { return this.a; }
          set b(value) { this.given = value; }
        }
        export function* counts(): Generator<number, string> { yield 1; return "end"; }
        export const inferred = (text: string) => ({ size: text.length });
        export function isText(value: unknown): value is string { return typeof value === "string"; }
        export function fails(why: string): never { throw new Error(why); }
        export function demands(value: unknown): asserts value { if (!value) throw new Error(); }
        export async function names(): Promise<string[]> { return ["a"]; }
        export function total(): Promise<number> { return Promise.resolve(1); }
        export function first<T>(items: T[]): T | undefined { return items[0]; }
        export function fills(items: number[]) { items.push(1); }
    """
    use = """
        import * as a from "./a";
        export const size = (): number => a.inferred("").size + new a.Derived(1).b;
        a.demands; a.fills(null as never);
        const values = [new a.Derived(1).a, [...a.counts()], a.isText(""), a.first([1]), a.names(), a.total()];
        Promise.all(values).then((all) => console.log(JSON.stringify(all)));
    """
    checks = ["strict", "noUnusedLocals", "noUnusedParameters", "noImplicitReturns", "skipLibCheck"]
    options = dict.fromkeys(checks, True) | {"allowUnreachableCode": False, "module": "nodenext", "types": []}
    files = {
        "a.ts": all_emptied("a.ts", source),
        "use.ts": use,
        "tsconfig.json": json.dumps({"compilerOptions": options}),
    }
    project = CheckedFolder(tmp_path / "project", files)

    project.run("tsc && node use.js")

    assert project.output == "[null,[],false,null,[],0]\n"
