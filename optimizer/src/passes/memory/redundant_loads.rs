//! `redundant-load-elimination`: replaces a load by the value that earlier loads and stores have.
//!
//! An owned value is copied where it is known and carried to the load, through block arguments if
//! need be. The memory holds it all the while, so no lifetime changes. A load of an aggregate that
//! was written piecemeal is split by member. A take is forwarded together with the store before it.

use super::available::{Available, Search, Source, Unavailable, Wanted};
use super::{MAX_DEPTH, MAX_MEMBERS};
use crate::analysis::access_path::Base;
use crate::analysis::barriers::DynamicAccesses;
use crate::analysis::memory::{Location, MemoryBehavior};
use crate::util::{Rewriter, Ssa, Subject, for_each_body};
use crate::{Diagnostic, Pass};
use outlive_ir::{
    Block, Contract, Convention, Form, Inst, LoadKind, Module, Op, Ownership, Signature, Stage,
    StoreKind, Type, Value,
};
use smallvec::SmallVec;

pub(super) struct RedundantLoadElimination;

impl Pass for RedundantLoadElimination {
    fn name(&self) -> &str {
        "redundant-load-elimination"
    }

    fn contract(&self) -> Contract {
        Contract::Strict
    }

    fn forms(&self) -> &[Form] {
        super::FORMS
    }

    fn run(&self, module: &mut Module) -> Result<bool, Diagnostic> {
        Ok(module.stage != Stage::Raw && for_each_body(module, eliminate_loads))
    }
}

/// How to get the value of a location.
enum Recipe {
    Load,
    Reuse(Available),
    Assemble(Vec<Recipe>),
}

fn eliminate_loads(subject: &mut Subject) {
    let (module, body, signature) = (subject.module, subject.original, &subject.function.signature);
    if !body.all_insts().any(|inst| matches!(body[inst].op, Op::Load(_))) {
        return;
    }
    let cfg = body.cfg();
    let memory = MemoryBehavior::new(module, subject.function, cfg);
    let accesses = DynamicAccesses::new(body, cfg);
    let search = Search { types: module.types(), body, cfg, memory: &memory, accesses };
    let mut redundant = Vec::new();
    for &block in cfg.reverse_postorder() {
        for (index, &load) in body.insts(block).iter().enumerate() {
            if let Op::Load(kind) = body[load].op
                && let Some(location) = memory.location(body[load].args[0])
                && location.path.is_exact
                && (kind != LoadKind::Take || may_stay_empty(&search, signature, &location))
            {
                let ty = body.ty(location.address).object();
                match plan(&search, &Wanted { block, index, location, ty }, 0) {
                    Recipe::Load => {}
                    recipe => redundant.push((block, load, recipe)),
                }
            }
        }
    }
    if redundant.is_empty() {
        return;
    }
    let mut emitter = Emitter { ssa: Ssa::new(body, cfg), rewriter: subject.rewrite() };
    for (block, load, recipe) in redundant {
        let address = body[load].args[0];
        let value = emitter.emit(&recipe, &Site { block, load }, address, &mut SmallVec::new());
        body[load].results().for_each(|loaded| emitter.rewriter.replace(loaded, value));
        emitter.rewriter.remove(load);
    }
    emitter.rewriter.finish();
}

/// Whether a value may bypass `location`: nobody else sees it, and it is no lexical holder.
fn may_stay_empty(search: &Search, signature: &Signature, location: &Location) -> bool {
    let body = search.body;
    let is_lexical = match location.path.base {
        Base::Stack(slot) => body
            .def_inst(slot)
            .is_some_and(|def| matches!(body[def].op, Op::AllocStack { lexical: true, .. })),
        Base::Argument(argument) => (body.params(body.entry()).iter().zip(&signature.params))
            .any(|(&value, param)| value == argument && param.convention == Convention::In),
        _ => false,
    };
    search.memory.is_private(location) && !is_lexical
}

fn plan(search: &Search, wanted: &Wanted, depth: usize) -> Recipe {
    let types = search.types;
    if wanted.location.path.size == 0 {
        return Recipe::Load;
    }
    let members = types.members(wanted.ty);
    let can_split =
        types.is_aggregate(wanted.ty) && members.len() <= MAX_MEMBERS && depth < MAX_DEPTH;
    match search.find(wanted) {
        Ok(available) => Recipe::Reuse(available),
        Err(Unavailable::Partly) if can_split => {
            let parts = members.iter().map(|member| {
                let location = wanted.location.part(member.offset, types.size(member.ty));
                plan(search, &Wanted { location, ty: member.ty, ..*wanted }, depth + 1)
            });
            let parts: Vec<Recipe> = parts.collect();
            let gains = parts.iter().any(|part| !matches!(part, Recipe::Load));
            if gains { Recipe::Assemble(parts) } else { Recipe::Load }
        }
        Err(_) => Recipe::Load,
    }
}

/// The load being replaced.
struct Site {
    block: Block,
    load: Inst,
}

struct Emitter<'a> {
    rewriter: Rewriter<'a>,
    ssa: Ssa<'a>,
}

impl Emitter<'_> {
    /// The value of the member at `path` of the memory at `address`.
    fn emit(
        &mut self,
        recipe: &Recipe,
        site: &Site,
        address: Value,
        path: &mut SmallVec<[u32; 4]>,
    ) -> Value {
        let types = &self.rewriter.decls.types;
        let whole = self.rewriter.body.ty(address).object();
        let ty = path.iter().fold(whole, |ty, &index| types.members(ty)[index as usize].ty);
        match recipe {
            Recipe::Reuse(available) => self.carry(available, site, ty),
            Recipe::Load => {
                let kind = match self.rewriter.body.has_ownership {
                    false => LoadKind::Plain,
                    true if types.is_trivial(ty) => LoadKind::Trivial,
                    true => LoadKind::Copy,
                };
                let mut cursor = self.rewriter.before(site.load);
                let member = path
                    .iter()
                    .fold(address, |outer, &index| cursor.value(Op::ElementAddr(index), &[outer]));
                cursor.value(Op::Load(kind), &[member])
            }
            Recipe::Assemble(parts) => {
                let mut members: SmallVec<[Value; 4]> = SmallVec::new();
                for (part, index) in parts.iter().zip(0..) {
                    path.push(index);
                    members.push(self.emit(part, site, address, path));
                    path.pop();
                }
                self.rewriter.before(site.load).typed(Op::Aggregate, &members, ty)
            }
        }
    }

    /// Brings the value from its sources to the load.
    fn carry(&mut self, available: &Available, site: &Site, ty: Type) -> Value {
        if available.is_local {
            return self.obtain(&available.sources[0], site);
        }
        let is_owned =
            self.rewriter.body.has_ownership && !self.rewriter.decls.types.is_trivial(ty);
        let body = &*self.rewriter.body;
        let sources = available.sources.iter().filter_map(|source| body.block_of(source.inst));
        let blocks = sources.chain(available.exits.iter().copied()).chain([site.block]);
        self.ssa.start(ty, if is_owned { Ownership::Owned } else { Ownership::None }, blocks);
        for source in &available.sources {
            let value = self.obtain(source, site);
            let block = self.rewriter.body.block_of(source.inst).expect("a source is in a block");
            self.ssa.define(block, value);
        }
        for &exit in &available.exits {
            let unneeded = self.ssa.value_on_entry(self.rewriter.body, exit);
            self.rewriter.at_top(exit).destroy(unneeded);
        }
        self.ssa.value_on_entry(self.rewriter.body, site.block)
    }

    fn obtain(&mut self, source: &Source, site: &Site) -> Value {
        let rewriter = &mut self.rewriter;
        let Op::Store(kind) = rewriter.body[source.inst].op else {
            return rewriter.after(source.inst).read_member(source.value, &source.path);
        };
        if rewriter.body[site.load].op != Op::Load(LoadKind::Take) {
            return rewriter.before(source.inst).read_member(source.value, &source.path);
        }
        let address = rewriter.body[source.inst].args[1];
        rewriter.remove(source.inst);
        let mut cursor = rewriter.before(source.inst);
        if kind == StoreKind::Assign {
            cursor.inst(Op::DestroyAddr, &[address]);
        }
        // The stored value may have no ownership, whereas the take's users expect an owned one.
        cursor.value(Op::MoveValue { lexical: false }, &[source.value])
    }
}
