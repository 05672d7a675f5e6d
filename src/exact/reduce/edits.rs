//! The edits, those that remove most first. Each names its place in a way that outlasts the others.

use super::editor::Editor;
use super::extract::{declare, is_deinit, without_member, words};
use super::is_declaration;
use super::mnemonics::{CONSUMING, ENDING, PURE, RELEASES, RETAINS, ROUND_TRIPS, TRANSPARENT};
use outlive_ir::syntax::{Body, Function, Instruction, Item, Key, Module, Name};
use outlive_targets::ENTRY;
use rustc_hash::FxHashSet;

/// With how many of the releases after it a retain is tried.
const MAX_PARTNERS: usize = 3;

/// An instruction, by its line in the text that was first read. A later edit does not move that.
pub(super) type Line = u32;

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum Edit {
    /// A function becomes a declaration.
    Declare(Name),
    /// The table or the type whose text begins like this goes.
    DropItem(String),
    /// This line of it goes.
    DropMember(String, String),
    InBody(Name, BodyEdit),
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) enum BodyEdit {
    /// The terminator always takes its successor of this number.
    Branch(Line, usize),
    /// The instructions on these lines go, with all that use their results. The flag says whether what
    /// they consumed is destroyed in their place.
    Erase(Line, Line, bool),
    /// The result becomes an argument with this convention.
    Supply(Line, &'static str),
    /// What the result derives from takes its place.
    Bypass(Line),
    /// The retain and the release on these lines go.
    Cancel(Line, Line),
    /// The element that an `index_addr` names goes, and the array now ends before it.
    Shorten(Line),
    /// The function returns nothing.
    Void,
    /// The function does without this argument, and whatever uses it.
    DropArgument(Name),
    /// The second block is joined to the first, its only predecessor.
    Join(Line),
}

fn head(item: &Item) -> String {
    item.to_string().lines().next().unwrap_or_default().to_owned()
}

/// The compiler's verifier lets a `struct` have more operands than its type has fields.
fn makes_struct(item: &Item, name: &str) -> bool {
    let text = item.to_string();
    [' ', '<'].iter().any(|next| text.contains(&format!("= struct ${name}{next}")))
}

pub(super) fn all(module: &Module) -> Vec<Edit> {
    let defined = || module.functions().filter_map(|it| Some((it, it.code()?)));
    let is_table = |item: &&Item| matches!(item.key(), Some(Key::Tables(_)));
    let tables = module.items.iter().filter(is_table);
    let mut edits = Vec::from_iter(tables.map(|item| Edit::DropItem(head(item))));
    edits.extend(
        defined().filter(|it| *it.0.name != *ENTRY).map(|it| Edit::Declare(it.0.name.clone())),
    );
    for (function, body) in defined() {
        edits.extend(
            body_edits(function, body)
                .into_iter()
                .map(|it| Edit::InBody(function.name.clone(), it)),
        );
    }
    for item in module.items.iter().filter(|item| is_declaration(item) || is_table(item)) {
        edits.push(Edit::DropItem(head(item)));
        edits.extend(
            item.to_string().lines().skip(1).map(|line| Edit::DropMember(head(item), line.into())),
        );
    }
    edits
}

fn body_edits(function: &Function, body: &Body) -> Vec<BodyEdit> {
    let (is_entry, mut edits) = (*function.name == *ENTRY, Vec::new());
    let terminators = body.blocks.iter().filter_map(|block| block.instructions.last());
    for terminator in terminators {
        match terminator.successors().count() {
            1 => edits.push(BodyEdit::Join(terminator.line)),
            count => edits.extend((0..count).map(|way| BodyEdit::Branch(terminator.line, way))),
        }
    }
    edits.extend(is_entry.then_some(BodyEdit::Void));
    let inner = body
        .blocks
        .iter()
        .flat_map(|block| block.instructions.split_last().map_or(&[][..], |it| it.1));
    let mut inner = Vec::from_iter(inner.filter(|it| !ENDING.contains(&&*it.mnemonic)));
    inner.reverse();
    for size in [64, 16, 4].into_iter().filter(|size| 8 * size < 3 * inner.len()) {
        let lines = inner.iter().map(|it| it.line / size as u32 * size as u32);
        edits.extend(lines.map(|first| BodyEdit::Erase(first, first + size as u32 - 1, true)));
    }
    edits.dedup();
    let indexed = inner.iter().filter(|it| *it.mnemonic == *"index_addr");
    edits.extend(indexed.map(|it| BodyEdit::Shorten(it.line)));
    for (index, retain) in inner.iter().enumerate().filter(|it| RETAINS.contains(&&*it.1.mnemonic))
    {
        let releases = inner[..index].iter().rev().filter(|it| RELEASES.contains(&&*it.mnemonic));
        edits.extend(releases.take(MAX_PARTNERS).map(|it| BodyEdit::Cancel(retain.line, it.line)));
    }
    // An allocation takes most with it, so those come first, and from the top.
    let is_allocation =
        |it: &&&Instruction| it.mnemonic.starts_with("alloc_") || *it.mnemonic == *"begin_access";
    for instruction in inner.iter().rev().filter(is_allocation).chain(&inner) {
        let (line, mnemonic) = (instruction.line, &*instruction.mnemonic);
        if !PURE.contains(&mnemonic) || mnemonic == "global_addr" || CONSUMING.contains(&mnemonic) {
            edits.extend([true, false].map(|destroys| BodyEdit::Erase(line, line, destroys)));
        }
        let may_bypass = TRANSPARENT.contains(&mnemonic) || ROUND_TRIPS.contains(&mnemonic);
        edits.extend(may_bypass.then_some(BodyEdit::Bypass(line)));
        if is_entry
            && instruction.results.len() == 1
            && (instruction.operands().next().is_some() || mnemonic.starts_with("alloc_"))
        {
            edits.extend(
                ["", "@owned", "@guaranteed", "@inout"]
                    .map(|convention| BodyEdit::Supply(line, convention)),
            );
        }
    }
    let arguments = body.blocks[0].parameters.iter().filter(|_| is_entry);
    edits.extend(
        arguments.map(|it| BodyEdit::DropArgument(body.values[it.value.0 as usize].clone())),
    );
    edits
}

impl Edit {
    /// None if it does not apply, or is sure to fail.
    pub fn apply(&self, module: &Module) -> Option<Module> {
        let mut module = module.clone();
        let function = |items: &mut Vec<Item>, name: &Name| {
            items.iter().position(|it| matches!(it, Item::Function(it) if it.name == *name))
        };
        let items = &mut module.items;
        match self {
            Edit::DropItem(text) => {
                _ = items.remove(items.iter().position(|it| head(it) == *text)?)
            }
            Edit::DropMember(text, line) => {
                let at = items.iter().position(|it| head(it) == *text)?;
                let number = items[at].to_string().lines().position(|it| it == line)?;
                let smaller = without_member(&items[at], number)?;
                if let (Item::Declaration(old, _), Item::Declaration(new, _)) =
                    (&items[at], &smaller)
                    && new.fields.len() < old.fields.len()
                    && items.iter().any(|it| makes_struct(it, &old.name))
                {
                    return None;
                }
                items[at] = smaller;
            }
            Edit::Declare(name) | Edit::InBody(name, _) => {
                let at = function(items, name)?;
                let Item::Function(function) = &mut items[at] else { return None };
                match self {
                    Edit::InBody(_, edit) => Editor::new(function)?.apply(edit)?,
                    _ => declare(function),
                }
            }
        }
        drop_unused(&mut module);
        Some(module)
    }
}

/// Removes the functions, globals, types and tables that neither the entry nor a deinit leads to.
fn drop_unused(module: &mut Module) {
    let deinits = module.functions().filter(|it| it.code().is_some() && is_deinit(&it.name));
    let mut names = FxHashSet::from_iter(deinits.map(|it| it.name.to_string()));
    names.insert(ENTRY.to_owned());
    let mut unused = Vec::from_iter(0..module.items.len());
    loop {
        let is_named = |at: &mut usize| match module.items[*at].key() {
            Some(Key::Symbol(name) | Key::Type(name) | Key::Tables(name)) => names.contains(name),
            None => true,
        };
        let used = Vec::from_iter(unused.extract_if(.., is_named));
        if used.is_empty() {
            break;
        }
        names.extend(used.into_iter().flat_map(|at| words(&module.items[at])));
    }
    unused.into_iter().rev().for_each(|at| _ = module.items.remove(at));
}

#[cfg(test)]
mod tests {
    use super::*;
    use outlive_ir::syntax::read;

    /// The entry's text after `edit`.
    fn edited(text: &str, edit: BodyEdit) -> String {
        let module = Edit::InBody(ENTRY.into(), edit).apply(&read(text));
        module.expect("the edit applies").functions().map(|it| it.to_string()).collect()
    }

    #[test]
    fn a_cast_that_always_fails_passes_its_operand_on() {
        let text = "sil [ossa] @test : $@convention(thin) (@owned A) -> @owned A {
            bb0(%a : @owned $A):
              checked_cast_br A in %a : $A to B, bb1, bb2
            bb1(%b : @owned $B):
              unreachable
            bb2(%same : @owned $A):
              return %same : $A
            }";
        let text = edited(text, BodyEdit::Branch(3, 1));
        assert!(text.contains("return %a") && !text.contains("unreachable"), "{text}");
    }

    #[test]
    fn joined_blocks_need_no_reborrow() {
        let text = "sil [ossa] @test : $@convention(thin) (@guaranteed A) -> () {
            bb0(%a : @guaranteed $A):
              %scope = begin_borrow %a : $A
              br bb1(%scope : $A)
            bb1(%phi : @reborrow $A):
              %again = borrowed %phi : $A from (%a : $A)
              end_borrow %again : $A
              unreachable
            }";
        let text = edited(text, BodyEdit::Join(4));
        assert!(text.contains("end_borrow %scope") && !text.contains("borrowed"), "{text}");
    }

    #[test]
    fn a_throwing_function_can_be_made_to_return_nothing() {
        let text =
            "sil [ossa] @test : $@convention(thin) (@owned A) -> (@owned A, @error any Error) {
            bb0(%a : @owned $A):
              return %a : $A
            }";
        let text = edited(text, BodyEdit::Void);
        assert!(text.contains("destroy_value %a") && text.contains("return %unit"), "{text}");
    }

    #[test]
    fn a_struct_keeps_its_fields_while_an_instruction_makes_one() {
        let field = "  @_hasStorage var a: A { get set }";
        let can_drop = |instruction: &str| {
            let module = read(&format!(
                "struct S {{\n{field}\n}}
                sil @test : $@convention(thin) (A, S) -> S {{
                bb0(%a : $A, %s : $S):
                  {instruction}
                  return %s : $S
                }}"
            ));
            Edit::DropMember("struct S {".into(), field.into()).apply(&module).is_some()
        };
        assert!(can_drop("retain_value %s : $S"));
        assert!(!can_drop("%made = struct $S (%a : $A)"));
    }
}
