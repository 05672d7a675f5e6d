//! Adds argument labels to the library's calls of methods that SIL prints alike.
//!
//! `witness_method $T, #BinaryInteger.init!allocator` with one and the same type may mean
//! `init(clamping:)` or `init(truncatingIfNeeded:)`. The pass [`PRINTER`] lists the functions that
//! each call may reach, and the tables give their full names.

use outlive_ir::syntax::{Body, Instruction, Item, Piece};
use rustc_hash::FxHashMap;
use std::collections::VecDeque;

pub(super) const PRINTER: &str = "basic-callee-printer";

/// For the text of a method's instruction and of its call, the method's name at each such call.
pub(super) struct Labels<'t>(FxHashMap<String, VecDeque<Option<&'t str>>>);

fn code(line: &str) -> &str {
    line.split(" // ").next().unwrap_or(line).trim()
}

/// The name of each function that shares its key with another in some table.
fn overloads(module: &str) -> FxHashMap<&str, &str> {
    let (mut titles, mut table) = (FxHashMap::default(), FxHashMap::<&str, Vec<_>>::default());
    for line in module.lines() {
        if line == "}" {
            titles.extend(
                table.drain().map(|(_, entries)| entries).filter(|it| it.len() > 1).flatten(),
            );
        } else if let Some((entry, title)) = line.split_once("\t// ")
            && let Some((key, function)) = entry.rsplit_once(" : @")
        {
            table
                .entry(key)
                .or_default()
                .push((function.split(' ').next().unwrap_or(function), title));
        }
    }
    titles
}

impl<'t> Labels<'t> {
    /// `listing` is what [`PRINTER`] wrote in the run that printed `module`.
    pub(super) fn new(module: &'t str, listing: &'t str) -> Labels<'t> {
        let (titles, mut calls) = (overloads(module), FxHashMap::<_, VecDeque<_>>::default());
        for site in listing.split("Function call site:\n") {
            let mut lines = site.lines().map(code);
            if let (Some(method), Some(call)) =
                (lines.next().filter(|it| it.contains("_method ")), lines.next())
            {
                calls
                    .entry(format!("{method}\n{call}"))
                    .or_default()
                    .push_back(lines.find_map(|callee| titles.get(callee).copied()));
            }
        }
        calls.retain(|_, titles| titles.iter().any(Option::is_some));
        Labels(calls)
    }

    /// Items must come in the order of the module.
    pub(super) fn add_to(&mut self, item: &mut Item) {
        if let Item::Function(function) = item
            && let Some(body) = &mut function.body
        {
            for (block, index, title) in self.find(body) {
                let label = [
                    (false, Piece::Mark(',')),
                    (true, Piece::Word("labels".into())),
                    (true, Piece::String(title.into())),
                ];
                body.blocks[block].instructions[index].pieces.extend(label);
            }
        }
    }

    fn find(&mut self, body: &Body) -> Vec<(usize, usize, &'t str)> {
        let blocks = body.blocks.iter().enumerate();
        let all = blocks.flat_map(|(block, it)| {
            it.instructions.iter().enumerate().map(move |(index, it)| (block, index, it))
        });
        let is_method = |(_, _, it): &(_, _, &Instruction)| it.mnemonic.ends_with("_method");
        let mut methods: FxHashMap<_, _> =
            all.clone().filter(is_method).map(|it| (it.2.results.first(), (it, None))).collect();
        for (_, _, call) in all.filter(|(_, _, it)| it.mnemonic.ends_with("apply")) {
            let callee = call
                .iter()
                .find_map(|piece| if let Piece::Value(value) = piece { Some(value) } else { None });
            let Some(((_, _, method), title)) = methods.get_mut(&callee) else { continue };
            let titles = self.0.get_mut(&format!("{}\n{}", body.show(method), body.show(call)));
            *title = titles.and_then(|titles| titles.pop_front()?).or(*title);
        }
        methods
            .into_values()
            .filter_map(|((block, index, _), title)| Some((block, index, title?)))
            .collect()
    }
}
