//! What the outside world knows during one run.

use super::callee::Coroutine;
use super::lifetimes::{Holder, Lifetimes};
use super::locks::Lock;
use super::make::Recipe;
use super::sample::{Sample, Seed};
use super::script::{Script, Token};
use crate::exact::code::Site;
use crate::exact::machine::Machine;
use crate::exact::memory::Storage;
use crate::exact::stop::{Result, exhausted};
use crate::exact::types::{Slot, Ty};
use outlive_ir::Contract;
use outlive_ir::syntax::{Body, Instruction};
use rustc_hash::{FxHashMap, FxHashSet};
use std::collections::BTreeMap;
use std::ops::Not;
use std::rc::Rc;

/// After this many events an open run counts as endless.
const MAX_EVENTS: usize = 300;
const MAX_CLOSED_EVENTS: usize = 1 << 20;
pub(super) const EVENTS: &str = "calls of the outside world";

/// How to run a sample. Both versions get the same plan.
#[derive(Clone, Copy)]
pub(super) struct Plan<'a> {
    pub contract: Contract,
    /// Whether the run is of a whole program, in which the world only reads what is printed.
    pub is_closed: bool,
    /// Whether the world ends by releasing all that it holds.
    pub tears_down: bool,
    /// Whether no object dies before that.
    pub defers_deinits: bool,
    /// Whether every uniqueness check says no.
    pub denies_uniqueness: bool,
    /// Moves all addresses, and changes the bits of `undef`.
    pub perturbation: u8,
    /// Whether an object or a metatype may be of a subclass.
    pub allows_subclasses: bool,
    /// Whether to put the run into words, and whether that includes each change of a count.
    pub narrates: Option<bool>,
    /// The instructions whose overflow gives a wrong result, and no failure.
    pub waived: &'a [&'a Instruction],
    /// The integers that the code mentions.
    pub literals: &'a [u64],
    /// The bodies whose coverage is noted.
    pub watched: [Option<&'a Body>; 2],
}

impl Default for Plan<'_> {
    fn default() -> Self {
        Plan {
            contract: Contract::Any,
            is_closed: false,
            tears_down: true,
            defers_deinits: false,
            denies_uniqueness: false,
            perturbation: 0,
            allows_subclasses: true,
            narrates: None,
            waived: &[],
            literals: &[],
            watched: [None; 2],
        }
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) enum Phase {
    /// The world is making a value, perhaps with the library's help. Nothing is an event.
    #[default]
    Setup,
    Running,
    Teardown,
}

/// An allocation that the world has made or seen, or an object of the program's classes.
pub(super) struct Known<'a> {
    /// The same in both runs, as far as they make the same objects.
    pub id: Seed,
    /// What it is called in explanations.
    pub number: usize,
    pub ty: Ty,
    pub storage: Storage,
    /// How its contents are made up, if they are.
    pub recipe: Option<Recipe>,
    /// Whether the world tells it from others by its `id`. Otherwise it does by its `label`.
    pub is_worlds: bool,
    /// Handed out when the world first sees it.
    pub label: Option<u32>,
    /// The latest look that has been inside it.
    pub walk: u32,
    /// Whether it has a count that defers its deinit.
    pub is_pinned: bool,
    /// For an object that the program made, the group of those of its class and time.
    pub group: Option<Seed>,
    pub death: Option<&'a Site<'a>>,
}

/// A count that the world holds.
#[derive(Clone, Copy)]
pub(super) struct Handle {
    pub object: u64,
    /// Not if something refers to the object without a count.
    pub may_drop: bool,
    /// Whether it is there in both runs, so that the world can look at it.
    pub is_root: bool,
}

/// A place in memory and what is passed there.
#[derive(Clone, Copy)]
pub(super) struct Cell {
    pub address: u64,
    pub slot: Slot,
}

#[derive(Clone, Copy)]
pub(super) struct Variable<'a> {
    pub symbol: &'a str,
    pub address: u64,
    pub ty: Ty,
    pub is_constant: bool,
}

/// What has run of the watched bodies.
#[derive(Clone, Default)]
pub(super) struct Coverage {
    pub blocks: FxHashSet<(*const Body, u32)>,
    /// The instructions that have changed a count.
    pub counted: FxHashSet<*const Instruction>,
}

/// What a run leaves for the other version to follow.
#[derive(Default)]
pub(super) struct Record<'a> {
    pub tokens: Vec<Token<'a>>,
    /// The position of each event's first token, its name and its instruction.
    pub events: Vec<(usize, &'a str, Option<&'a Site<'a>>)>,
    pub lifetimes: Lifetimes<'a>,
    /// How often a uniqueness check said no only because of the program's own copies.
    pub own_copies: u32,
    /// The number of events up to the latest call. If the run reaches `unreachable`, that call was
    /// not meant to return, and the comparison ends there.
    pub last_call: Option<usize>,
    pub is_unreachable: bool,
    /// A hash of each plain global after the teardown.
    pub final_values: BTreeMap<&'a str, Seed>,
    /// The latest arithmetic that overflowed.
    pub overflow: Option<&'a Instruction>,
    /// Whether an access ran that a pass has yet to give its check.
    pub has_unchecked_access: bool,
}

#[derive(Default)]
pub(in crate::exact) struct World<'a> {
    pub(super) plan: Plan<'a>,
    pub(super) sample: Sample<'a>,
    pub(super) has_new_demands: bool,
    pub(super) phase: Phase,
    pub(super) script: Script<'a>,
    pub(super) record: Record<'a>,
    /// The original's record, in a run of the optimized version.
    pub(super) guide: Option<Rc<Record<'a>>>,
    /// By their addresses.
    pub(super) known: FxHashMap<u64, Known<'a>>,
    pub(super) by_id: FxHashMap<Seed, u64>,
    pub(super) labelled: FxHashMap<u32, u64>,
    pub(super) handles: Vec<Handle>,
    /// The raw memory that the world has handed over.
    pub(super) buffers: Vec<u64>,
    pub(super) variables: Vec<Variable<'a>>,
    pub(super) holders: Vec<Holder<'a>>,
    pub(super) locks: Vec<Lock>,
    pub(super) coroutines: Vec<Option<Coroutine<'a>>>,
    /// What the function under test yields.
    pub(super) yields: &'a [Slot],
    /// How often each callee has been called.
    pub(super) calls: FxHashMap<Seed, u64>,
    /// How many closures that the world has called are running.
    pub(super) callbacks: u32,
    pub(super) walks: u32,
    /// Where one of the program's functions last ended.
    pub(super) exit: Option<&'a Site<'a>>,
    /// The seeds of the choices that the search may make anew, in order.
    pub(super) drawn: Vec<Seed>,
    pub(super) coverage: Coverage,
    pub(super) narration: Vec<(Option<&'a Site<'a>>, String)>,
    /// Outlasts the run, like the next.
    pub(super) type_names: FxHashMap<Ty, (Seed, &'a str)>,
    /// The program's types that satisfy each bound.
    pub(super) candidates: FxHashMap<Ty, &'a [Ty]>,
}

impl<'a> World<'a> {
    pub(super) fn reset(
        &mut self,
        plan: Plan<'a>,
        sample: Sample<'a>,
        guide: Option<Rc<Record<'a>>>,
    ) {
        let (type_names, candidates) =
            (std::mem::take(&mut self.type_names), std::mem::take(&mut self.candidates));
        let script = Script::new(guide.clone());
        *self = World { plan, sample, guide, script, type_names, candidates, ..World::default() };
    }

    pub(super) fn draw(&mut self, seed: Seed) -> Seed {
        self.drawn.push(seed);
        seed.child(self.sample.salts.get(&seed).copied().unwrap_or(0))
    }

    /// The seed of this call of `callee`.
    pub(super) fn next_call(&mut self, callee: Seed) -> Seed {
        let count = self.calls.entry(callee).or_default();
        *count += 1;
        self.sample.seed.child(callee.0).child(*count)
    }

    pub fn undefined_byte(&self) -> u8 {
        self.plan.perturbation % 2
    }

    pub fn notes_holders(&self) -> bool {
        self.guide.is_none() && self.phase == Phase::Running
    }
}

impl<'a> Machine<'a> {
    /// A type's number depends on what ran before, and its name does not.
    pub(super) fn type_name(&mut self, ty: Ty) -> (Seed, &'a str) {
        *self.world.type_names.entry(ty).or_insert_with(|| {
            let name = self.arena.alloc_str(&self.types.name(ty, false));
            (Seed::of(name), name)
        })
    }

    /// Starts to keep track of the allocation at `base`.
    pub(super) fn get_to_know(&mut self, base: u64, id: Seed) -> Result<&mut Known<'a>> {
        let (allocation, world) = (self.memory.at(base)?, &mut self.world);
        let known = Known {
            id,
            number: world.known.len() + 1,
            ty: allocation.ty,
            storage: allocation.storage,
            recipe: None,
            is_worlds: false,
            label: None,
            walk: 0,
            is_pinned: false,
            group: None,
            death: None,
        };
        world.by_id.insert(id, base);
        Ok(world.known.entry(base).insert_entry(known).into_mut())
    }

    /// The innermost instruction in progress that is in the program's module.
    pub(super) fn own_site(&self) -> Option<&'a Site<'a>> {
        self.backtrace().find(|site| site.routine.is_own)
    }

    /// Adds an event to the script.
    pub(super) fn begin_event(&mut self, name: &'a str) -> Result {
        let (site, world) = (self.own_site().or(self.world.exit), &mut self.world);
        if world.record.events.len()
            >= if world.plan.is_closed { MAX_CLOSED_EVENTS } else { MAX_EVENTS }
        {
            return exhausted(EVENTS);
        }
        world.record.events.push((world.script.position(), name, site));
        world.script.begin(name, site);
        Ok(())
    }

    /// The program writes to its standard output.
    pub fn print(&mut self, bytes: &[u8]) -> Result {
        if self.world.phase == Phase::Setup {
            return Ok(());
        }
        self.call_barrier("the output", true, true)?;
        self.begin_event("the output")?;
        let token = self.text(bytes);
        self.world.script.see(token);
        Ok(())
    }

    pub fn cover_block(&mut self, body: &'a Body, block: u32) -> Result {
        let world = &mut self.world;
        if world.phase == Phase::Running
            && world.plan.watched.iter().flatten().any(|it| std::ptr::eq(*it, body))
        {
            world.coverage.blocks.insert((body, block));
        }
        Ok(())
    }

    /// The instruction in progress has had an effect on some object or noncopyable value.
    pub fn cover_instruction(&mut self) {
        if let Some(site) = self.site()
            && self.world.phase == Phase::Running
            && self
                .world
                .plan
                .watched
                .iter()
                .flatten()
                .any(|it| std::ptr::eq(*it, site.routine.body))
        {
            self.world.coverage.counted.insert(site.instruction);
        }
    }

    pub fn observe_count(&mut self, object: u64, event: &str, count: u32) {
        self.cover_instruction();
        if event == "released" {
            self.observe_release(object);
        }
        self.narrate(true, |m| format!("{} is {event}, count {count}", m.show_object(object)));
    }

    pub fn observe_exit(&mut self) -> Result {
        self.world.exit =
            self.site().filter(|_| self.world.phase == Phase::Running).or(self.world.exit);
        Ok(())
    }

    pub fn observe_unchecked_access(&mut self) -> Result {
        self.world.record.has_unchecked_access = true;
        Ok(())
    }

    /// What checked arithmetic gives, if it has computed `result`.
    #[inline]
    pub fn outcome<T: Not<Output = T>>(&mut self, result: T, overflows: bool) -> (T, bool) {
        if overflows
            && self.is_open
            && let Some(site) = self.site()
        {
            if self.world.plan.waived.iter().any(|it| std::ptr::eq(*it, site.instruction)) {
                return (!result, false);
            }
            self.world.record.overflow = Some(site.instruction);
        }
        (result, overflows)
    }

    /// The answer of a uniqueness check on an object that has `count`.
    pub fn observe_uniqueness(&mut self, object: u64, count: u32) -> bool {
        let world = &mut self.world;
        let is_unique =
            count - u32::from(world.known.get(&object).is_some_and(|it| it.is_pinned)) == 1;
        if world.phase == Phase::Setup {
            return is_unique;
        }
        let is_shared = world.handles.iter().any(|handle| handle.object == object);
        world.record.own_copies +=
            u32::from(!is_unique && !is_shared && !world.plan.denies_uniqueness);
        is_unique && !world.plan.denies_uniqueness
    }
}
