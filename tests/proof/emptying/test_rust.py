from apm_tui.proof.emptying import changed_outside_functions
from tests.helpers.emptying import all_emptied, names_changed
from tests.helpers.runners import CheckedFolder, need_runners

SOURCE = """
use std::collections::HashMap;
use std::fmt;

#[derive(Debug)]
pub enum Kind { Sized(u8), Plain }
#[derive(Debug)]
pub struct Pair(pub u8, pub Kind);
#[derive(Debug)]
pub struct Shop { pub name: String, pub pair: Pair }

impl Shop {
    pub fn new() -> Self { Shop { name: private(), pair: Pair(1, Kind::Sized(1)) } }
    pub fn named(mut self, name: &str) -> Self { self.name = name.into(); self }
    pub fn name(&self) -> &str { &self.name }
    pub fn pair(&self) -> &Pair { &self.pair }
}
impl fmt::Display for Shop {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result { write!(f, "shop") }
}
fn private() -> String { "a".into() }
pub const fn limit() -> usize { 9 }
pub fn parsed(text: &str) -> Result<(Option<u8>, Box<f64>), String> { Err(text.into()) }
pub fn index() -> HashMap<u8, u8> { HashMap::from([(2, 2)]) }
pub fn evens(items: &[u8]) -> impl Iterator<Item = &u8> { items.iter().step_by(2) }
pub fn tail(items: &[u8]) -> &[u8] { &items[2..] }
pub fn stops() { panic!() }

#[cfg(test)]
#[allow(unused)]
mod tests {
    const CASE: u8 = 1;
    #[test]
    fn it() { assert_eq!(CASE, 1); }
}
#[test]
fn alone() { assert!(1 > 0); }
"""
USE = """
#![deny(warnings)]
pub mod a;
fn main() {
    a::stops();
    let shop = a::Shop::new().named("b");
    print!("{:?} ", (&shop, shop.name(), shop.pair().0, shop.to_string(), a::limit()));
    print!("{:?}", (a::parsed("c"), a::index(), a::evens(&[1]).count(), a::tail(&[])));
}
"""


def test_tests_in_the_source_file_are_no_change():
    after = SOURCE.replace("1", "3") + "#[test]\n// why\n#[ignore]\nfn added() { panic!() }"

    assert names_changed("a.rs", SOURCE, after) == ["Shop::new"]
    assert not changed_outside_functions("a.rs", SOURCE.encode(), after.encode())


def test_emptied_rust_compiles_with_warnings_denied_and_returns_neutral_values(tmp_path):
    need_runners("rustc")
    project = CheckedFolder(tmp_path / "project", {"a.rs": all_emptied("a.rs", SOURCE), "main.rs": USE})

    project.run("rustc --edition 2021 main.rs && ./main")

    assert project.output == '(Shop { name: "", pair: Pair(0, Plain) }, "", 0, "", 0) (Ok((None, 0.0)), {}, 0, [])'
