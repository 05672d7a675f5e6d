//! `single-block`: within each block, gives loads of local variables the value that is known to
//! be there, and removes stores that are overwritten unread.

use crate::analysis::variables::{Access, Action, Cells, target_variables};
use crate::util::{Rewriter, Subject, for_each_body};
use crate::{Diagnostic, Pass};
use outlive_ir::{Contract, Form, Inst, LoadKind, Module, Op, StoreKind};
use smallvec::SmallVec;

crate::planted::bugs! {
    reference: "mem_pass.cpp", passes: ["single-block"];
    PARTIAL_WRITE_IGNORED "partial-write-keeps-known-value":
        "a write to a part leaves the whole known",
    PARTIAL_READ_IGNORED "read-store-is-dead": "an overwritten store is dead even if it was read",
}

pub(super) struct SingleBlock;

impl Pass for SingleBlock {
    fn name(&self) -> &str {
        "single-block"
    }

    fn contract(&self) -> Contract {
        Contract::Strict
    }

    fn forms(&self) -> &[Form] {
        super::FORMS
    }

    fn run(&self, module: &mut Module) -> Result<bool, Diagnostic> {
        Ok(for_each_body(module, simplify_blocks))
    }
}

enum Edit {
    /// `load` reads the member at `path` of what `source` stored or loaded.
    Forward {
        source: Access,
        load: Access,
        path: SmallVec<[u32; 4]>,
    },
    /// `take` removes just what `store` put there, so that the value need not be in memory at all.
    Bypass {
        store: Inst,
        take: Inst,
        lexical: bool,
    },
    RemoveStore(Inst),
}

/// An earlier load or store whose value is still in memory.
struct Known {
    source: Access,
    /// Whether some later access has read that memory.
    is_read: bool,
}

fn simplify_blocks(subject: &mut Subject) {
    let (types, body) = (subject.module.types(), subject.original);
    let mut edits = Vec::new();
    for variable in target_variables(types, body, body.cfg()) {
        for run in variable.accesses.chunk_by(|a, b| a.block == b.block) {
            plan(&variable.cells, variable.is_lexical, run, &mut edits);
        }
    }
    if !edits.is_empty() {
        let mut rewriter = subject.rewrite();
        edits.into_iter().for_each(|edit| apply(&mut rewriter, edit));
        rewriter.finish();
    }
}

/// Finds the edits for the accesses to one variable in one block.
fn plan(cells: &Cells, lexical: bool, accesses: &[Access], edits: &mut Vec<Edit>) {
    use {LoadKind::*, StoreKind::Init};
    let mut known = SmallVec::<[Known; 4]>::new();
    for &access in accesses {
        let within = |outer: &Access, inner: &Access| {
            cells.path(outer.cell, inner.cell).filter(|_| !access.is_indexed)
        };
        match access.action {
            Action::Load(Copy | Plain | Trivial) => {
                let covering = known.iter().find_map(|k| Some((within(&k.source, &access)?, k)));
                if let Some((path, earlier)) = covering {
                    edits.push(Edit::Forward { source: earlier.source, load: access, path });
                    continue;
                }
            }
            Action::Load(Take) => {
                let store = known.iter().find(|k| {
                    k.source.action == Action::Store(Init) && k.source.cell == access.cell
                });
                if let Some(store) = store.filter(|k| !k.is_read && !access.is_indexed) {
                    edits.push(Edit::Bypass {
                        store: store.source.inst,
                        take: access.inst,
                        lexical,
                    });
                }
            }
            Action::Store(kind) if kind != StoreKind::Assign => {
                let dead = known.iter().filter(|k| {
                    matches!(k.source.action, Action::Store(StoreKind::Plain | StoreKind::Trivial))
                        && (!k.is_read || PARTIAL_READ_IGNORED.is_active())
                        && within(&access, &k.source).is_some()
                });
                edits.extend(dead.map(|k| Edit::RemoveStore(k.source.inst)));
            }
            _ => {}
        }
        let touches = |k: &Known| cells.overlap(k.source.cell, access.cell);
        if !access.action.writes() {
            known.iter_mut().filter(|k| touches(k)).for_each(|k| k.is_read = true);
        } else if PARTIAL_WRITE_IGNORED.is_active() {
            known.retain(|k| k.source.cell != access.cell);
        } else {
            known.retain(|k| !touches(k));
        }
        let gives_value =
            matches!(access.action, Action::Store(_) | Action::Load(Copy | Plain | Trivial));
        if gives_value && !access.is_indexed {
            known.push(Known { source: access, is_read: false });
        }
    }
}

fn apply(rewriter: &mut Rewriter, edit: Edit) {
    let (load, value) = match edit {
        Edit::RemoveStore(store) => return rewriter.remove(store),
        // The source's own value may be consumed at once, so the copy is made right there.
        Edit::Forward { source, load, path } => match rewriter.body.result(source.inst) {
            Some(loaded) => (load.inst, rewriter.after(source.inst).read_member(loaded, &path)),
            None => {
                let stored = rewriter.body[source.inst].args[0];
                (load.inst, rewriter.before(source.inst).read_member(stored, &path))
            }
        },
        Edit::Bypass { store, take, lexical } => {
            let stored = rewriter.body[store].args[0];
            rewriter.remove(store);
            (take, rewriter.before(store).value(Op::MoveValue { lexical }, &[stored]))
        }
    };
    rewriter.body[load].results().for_each(|loaded| rewriter.replace(loaded, value));
    rewriter.remove(load);
}
