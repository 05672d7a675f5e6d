//! Finds items by name: in the program, and on demand in its libraries.

use super::Program;
use super::stop::{Result, unsupported};
use bumpalo::Bump;
use outlive_ir::syntax::{Instruction, Item, Key, Location, Module, Scope};
use rustc_hash::FxHashMap;
use typed_arena::Arena;

/// How many debug scopes are followed outwards. A text could hold a cycle of them.
const MAX_SCOPES: usize = 1000;

type Index<'a> = FxHashMap<Key<'a>, Vec<&'a Item>>;

pub(super) struct Linker<'a> {
    pub program: &'a Program<'a>,
    arena: &'a Bump,
    loaded: &'a Arena<Module>,
    own: Index<'a>,
    /// Comes before the libraries.
    prelude: Index<'a>,
    library: FxHashMap<Key<'a>, &'a [&'a Item]>,
    scopes: FxHashMap<u32, &'a Scope>,
}

fn index(module: &Module) -> Index<'_> {
    let mut index = Index::default();
    for item in &module.items {
        if let Some(key) = item.key() {
            index.entry(key).or_default().push(item);
        }
    }
    index
}

impl<'a> Linker<'a> {
    pub fn new(
        program: &'a Program<'a>,
        prelude: Module,
        arena: &'a Bump,
        loaded: &'a Arena<Module>,
    ) -> Linker<'a> {
        let scopes = program.module.items.iter().filter_map(|item| match item {
            Item::Scope(scope, _) => Some((scope.id, scope)),
            _ => None,
        });
        Linker {
            program,
            arena,
            loaded,
            own: index(program.module),
            prelude: index(loaded.alloc(prelude)),
            library: FxHashMap::default(),
            scopes: scopes.collect(),
        }
    }

    /// The program's own items under `key`.
    pub fn own(&self, key: Key<'_>) -> Vec<&'a Item> {
        self.own.get(&key).cloned().unwrap_or_default()
    }

    /// The items of all libraries under `key`, those that take precedence first.
    pub fn library(&mut self, key: Key<'_>) -> Result<&'a [&'a Item]> {
        if let Some(&items) = self.library.get(&key) {
            return Ok(items);
        }
        let mut items = self.prelude.get(&key).cloned().unwrap_or_default();
        for archive in self.program.libraries {
            match archive.items(key) {
                Ok(module) => items.extend(&self.loaded.alloc(module).items),
                Err(error) => {
                    return unsupported(format!("a library that cannot be read: {error}"));
                }
            }
        }
        let key = match key {
            Key::Symbol(name) => Key::Symbol(self.arena.alloc_str(name)),
            Key::Type(name) => Key::Type(self.arena.alloc_str(name)),
            Key::Tables(name) => Key::Tables(self.arena.alloc_str(name)),
        };
        Ok(*self.library.entry(key).or_insert(self.arena.alloc_slice_copy(&items)))
    }

    /// Whether a function of the program's module is a copy of the library's, which knows none of
    /// the program's types. Any other mangled name has the module's name in it.
    pub fn is_copied(&self, symbol: &str) -> bool {
        let name = self.program.name;
        symbol.starts_with("$s") && !symbol.contains(&format!("{}{name}", name.len()))
    }

    /// Where in the source one of the program's instructions comes from. For code that was inlined
    /// from the library, that is the place of the call.
    pub fn source(&self, instruction: &'a Instruction) -> Option<&'a Location> {
        let is_real = |location: &&Location| location.line > 0 && !location.file.starts_with('<');
        instruction.location().filter(is_real).or_else(|| {
            let first = self.scopes.get(&instruction.scope()?);
            let outer = |scope: &&&Scope| self.scopes.get(&scope.inlined_at.or(scope.parent)?);
            let scopes = std::iter::successors(first, outer).take(MAX_SCOPES);
            scopes.filter_map(|scope| scope.location.as_ref()).find(is_real)
        })
    }

    /// The function in which one of the program's instructions was first written.
    pub fn inlined_from(&self, instruction: &Instruction) -> Option<&'a str> {
        let first = self.scopes.get(&instruction.scope()?);
        let scopes = std::iter::successors(first, |scope| self.scopes.get(&scope.parent?));
        scopes.take(MAX_SCOPES).find_map(|scope| scope.function.as_deref())
    }
}
