//! The world as a caller: it supplies the arguments, looks at the results, and cleans up.

use super::lifetimes::Violation;
use super::make::{Recipe, Source};
use super::observe::Closure;
use super::sample::{Sample, Seed};
use super::script::{Mismatch, Step};
use super::world::{Cell, Coverage, Phase, Plan, Record};
use crate::exact::code::Site;
use crate::exact::machine::Machine;
use crate::exact::memory::Storage;
use crate::exact::stop::{Result, Stop};
use crate::exact::translate::DONE;
use crate::exact::types::{Convention, Signature, Ty};
use outlive_ir::syntax::Moment;
use rustc_hash::FxHashMap;
use std::rc::Rc;

/// How many closures the world calls at one event, and how deeply such calls nest.
const MAX_CALLBACKS: usize = 2;

/// A function with its generic arguments.
#[derive(Clone, Copy)]
pub(super) struct Callee<'a> {
    pub symbol: &'a str,
    pub types: &'a [Ty],
    pub signature: &'a Signature<'a>,
    /// The positions of the arguments that may overlap.
    pub aliasable: &'a [usize],
}

/// One run to be made.
#[derive(Clone)]
pub(super) struct Job<'a> {
    pub callee: Callee<'a>,
    pub plan: Plan<'a>,
    pub moment: Moment,
    pub fuel: u64,
    pub guide: Option<Rc<Record<'a>>>,
    /// The address whose story is recorded, or zero.
    pub watched: u64,
}

/// How two runs name the same allocation.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub(super) enum Identity {
    Worlds(Seed),
    Label(u32),
}

/// One run that was made.
pub(super) struct Run<'a> {
    /// None if it returned, and was torn down if the plan says so.
    pub stop: Option<Stop>,
    pub phase: Phase,
    /// Where it stopped.
    pub site: Option<&'a Site<'a>>,
    pub steps: u64,
    pub has_new_demands: bool,
    pub record: Rc<Record<'a>>,
    pub mismatch: Option<Mismatch<'a>>,
    pub violation: Option<Violation<'a>>,
    /// The count and address at the end of each allocation that both runs can name. A dead one has 0.
    pub counts: FxHashMap<Identity, (u32, u64)>,
    /// The addresses of the other allocations on the heap, and 0 for each object on the stack that was never released.
    pub survivors: Vec<u64>,
    /// The world's raw memory, which nobody has to free.
    buffers: Vec<u64>,
    pub coverage: Coverage,
    pub drawn: Vec<Seed>,
}

impl Run<'_> {
    /// What is alive at the end and should not be.
    pub fn leftovers(&self) -> Vec<u64> {
        let named = self.counts.values().filter(|it| it.0 > 0 && !self.buffers.contains(&it.1));
        let mut left = Vec::from_iter(named.map(|it| it.1).chain(self.survivors.iter().copied()));
        left.sort_unstable();
        left
    }
}

/// Whether `symbol` is mangled as the part of a class's initializer that gets the new object.
fn is_initializer(symbol: &str) -> bool {
    symbol.starts_with("$s") && symbol.ends_with("fc")
}

impl<'a> Machine<'a> {
    /// Adds to the demands of `sample` what the run needed.
    pub(super) fn run_job(&mut self, job: &Job<'a>, sample: &mut Sample<'a>) -> Run<'a> {
        self.restart(job.moment, job.fuel, job.watched);
        self.world.reset(job.plan, std::mem::take(sample), job.guide.clone());
        let stop = self.call_entry(job.callee).err().map(|stop| *stop);
        *sample = std::mem::take(&mut self.world.sample);
        let (mut counts, mut survivors) = (FxHashMap::default(), Vec::new());
        if stop.is_none() {
            (counts, survivors) = self.census();
        }
        let (violation, site, world) = (self.violation(), self.own_site(), &mut self.world);
        world.record.is_unreachable = stop == Some(Stop::Unreachable);
        world.record.tokens = std::mem::take(&mut world.script.tokens);
        Run {
            stop,
            phase: world.phase,
            site,
            steps: job.fuel.saturating_sub(self.fuel),
            has_new_demands: world.has_new_demands,
            record: Rc::new(std::mem::take(&mut world.record)),
            mismatch: world.script.mismatch.take(),
            violation,
            counts,
            survivors,
            buffers: std::mem::take(&mut world.buffers),
            coverage: std::mem::take(&mut world.coverage),
            drawn: std::mem::take(&mut world.drawn),
        }
    }

    fn call_entry(&mut self, Callee { symbol, types, signature, aliasable }: Callee<'a>) -> Result {
        for shift in 0..self.world.plan.perturbation {
            self.allocate(u64::from(shift), Storage::Stack, Ty::UNIT)?;
        }
        let demands = &self.world.sample.demands;
        let (globals, initializers) = (demands.globals.clone(), demands.initializers.clone());
        globals.into_iter().try_for_each(|symbol| self.global(symbol).map(|_| ()))?;
        // One that needs another has demanded it later.
        for (token, function) in initializers.into_iter().rev() {
            let token = self.global(token)?;
            if self.memory.word(token).is_ok_and(|state| state != DONE) {
                self.memory.set_word(token, DONE)?;
                self.nested(0, |m| m.call_once(function, 0))?;
            }
        }
        let (seed, function) = (self.world.sample.seed, self.function_value(symbol, None));
        let mut arguments = self.supply(signature, seed, is_initializer(symbol))?;
        let payloads = self.overlap(&mut arguments, aliasable, seed)?;
        for (position, cell) in
            arguments.iter().enumerate().filter(|(_, it)| !it.slot.convention.is_result())
        {
            self.narrate(false, |m| {
                format!("%{position} = {}", m.show(cell.address, cell.slot.ty))
            });
        }
        (self.world.phase, self.world.yields) = (Phase::Running, signature.yields);
        let (cells, closures) =
            self.invoke((function, 0), types, signature, &arguments, ["the return", "the throw"])?;
        self.check_payloads(&payloads)?;
        if !self.world.plan.tears_down {
            return Ok(());
        }
        self.call_back(&closures, seed)?;
        self.world.phase = Phase::Teardown;
        self.tear_down(cells)
    }

    /// Nothing else has the `self` of an initializer, which frees it if it fails.
    fn supply(
        &mut self,
        signature: &Signature<'a>,
        seed: Seed,
        is_initializer: bool,
    ) -> Result<Vec<Cell>> {
        let last = (signature.parameters.len() as u64).wrapping_sub(1);
        let make = |(position, &slot)| {
            let source =
                if is_initializer && position == last { Source::Fresh } else { Source::Given };
            self.make_cell(slot, Recipe::new(seed.child(position), source))
        };
        (0..).zip(signature.parameters).map(make).collect()
    }

    /// Calls a function and looks at how it ends. Gives what the world then owns, and the closures among the results.
    fn invoke(
        &mut self,
        function: Closure,
        types: &'a [Ty],
        signature: &'a Signature<'a>,
        arguments: &[Cell],
        endings: [&'static str; 2],
    ) -> Result<(Vec<Cell>, Vec<Closure>)> {
        let bytes =
            arguments.iter().map(|&cell| self.pack(cell)).collect::<Result<Vec<_>>>()?.concat();
        let mut size = self.types.layout(signature.result.ty)?.size;
        if let Some(error) = signature.error {
            size = size.max(self.types.layout(error.ty)?.size);
        }
        let (result, threw) = self.call_from_outside(function, types, signature, &bytes, size)?;
        let direct = if threw {
            signature.error.filter(|it| !it.convention.is_indirect())
        } else {
            Some(signature.result)
        };
        let results = self.unpack(direct.as_slice(), &result)?;
        let ending = endings[usize::from(threw)];
        self.begin_event(ending)?;
        let (mut look, mut owned) = (self.begin_look(true), Vec::new());
        for &cell in &results {
            self.narrate(false, |m| {
                format!("{ending} gives {}", m.show(cell.address, cell.slot.ty))
            });
            self.look_at_cell(&mut look, Step::Named("the result"), cell)?;
            owned.extend(cell.slot.convention.is_consumed().then_some(cell));
        }
        let mut closures = look.closures.clone();
        for (position, &cell) in arguments.iter().enumerate() {
            let is_there = match cell.slot.convention {
                Convention::Out => !threw,
                Convention::ErrorOut => threw,
                Convention::Inout if self.is_part(cell) => continue,
                convention => !convention.is_consumed(),
            };
            if !is_there {
                self.free(cell.address);
                continue;
            }
            let known = look.closures.len();
            self.look_at_cell(&mut look, Step::Numbered("argument", position), cell)?;
            if cell.slot.convention.is_result() || cell.slot.convention == Convention::Inout {
                closures.extend(&look.closures[known..]);
            }
            owned.extend(owned.iter().all(|it| it.address != cell.address).then_some(cell));
        }
        self.look_at_roots(&mut look)?;
        Ok((owned, closures))
    }

    /// Calls some of the `closures` that the world has been given.
    pub(super) fn call_back(&mut self, closures: &[Closure], seed: Seed) -> Result {
        for (index, &(function, context)) in (0..).zip(closures).take(MAX_CALLBACKS) {
            let seed = seed.named("callback").child(index);
            let is_due = self.world.draw(seed).chance(self.world.sample.style.call);
            if !is_due || self.world.callbacks as usize >= MAX_CALLBACKS || self.world.script.is_off
            {
                continue;
            }
            // The world may have dropped the last reference to it since it looked.
            let own = self.signature_of(function, context).unwrap_or_default();
            let Some(signature) =
                self.world.script.agree_on_callback(own.filter(|it| it.yields.is_empty()))
            else {
                continue;
            };
            self.world.callbacks += 1;
            self.retain(context)?;
            let arguments = self.supply(signature, seed, false)?;
            let endings = ["the return of a closure", "the throw of a closure"];
            let (cells, _) =
                self.invoke((function, context), &[], signature, &arguments, endings)?;
            cells.into_iter().try_for_each(|cell| self.discard(cell.address, cell.slot.ty))?;
            self.nested(0, |m| m.release(context))?;
            self.world.callbacks -= 1;
        }
        Ok(())
    }

    /// The function under test yields `values`. Says whether the world aborts it.
    pub fn receive_yields(&mut self, values: &[Vec<u8>]) -> Result<bool> {
        let mut cells = Vec::new();
        for (slot, value) in self.world.yields.iter().zip(values) {
            cells.extend(self.unpack(&[*slot], value)?);
        }
        self.call_barrier("the yield", true, true)?;
        self.begin_event("the yield")?;
        let (seed, mut look) = (self.world.next_call(Seed::of("the yield")), self.begin_look(true));
        for (position, &cell) in cells.iter().enumerate() {
            self.look_at_cell(&mut look, Step::Numbered("value", position), cell)?;
            let recipe = Recipe::new(seed.child(position as u64), Source::Given);
            match cell.slot.convention {
                Convention::Inout if self.world.draw(recipe.seed.named("refill")).chance(10) => {
                    self.overwrite(cell, recipe)?
                }
                Convention::In | Convention::Owned => self.destroy_cell(cell)?,
                _ => {}
            }
        }
        Ok(self.world.draw(seed).chance(5))
    }

    fn tear_down(&mut self, cells: Vec<Cell>) -> Result {
        cells.into_iter().try_for_each(|cell| self.discard(cell.address, cell.slot.ty))?;
        self.release_all()?;
        self.note_final_values()?;
        // The globals of a whole program come in the order of their first use, which passes may change.
        self.world.script.is_off |= self.world.plan.is_closed;
        for index in (0..self.world.variables.len()).rev() {
            let variable = &self.world.variables[index];
            let (address, layout) = (variable.address, self.types.layout(variable.ty)?);
            self.nested(0, |m| m.destroy_at(address, layout).and_then(|()| m.clean_up()))?;
        }
        self.release_all()
    }

    /// Gives up the world's own counts, and those that defer deinits. A deinit may lead to more of either.
    fn release_all(&mut self) -> Result {
        loop {
            while let Some(handle) = self.world.handles.pop() {
                self.nested(0, |m| m.release(handle.object))?;
            }
            let pinned = self.world.known.iter().filter(|(_, known)| known.is_pinned);
            let mut pinned = Vec::from_iter(pinned.map(|(&object, known)| (known.number, object)));
            if pinned.is_empty() {
                return Ok(());
            }
            pinned.sort_unstable();
            pinned.into_iter().try_for_each(|(_, object)| self.unpin(object))?;
        }
    }

    fn census(&mut self) -> (FxHashMap<Identity, (u32, u64)>, Vec<u64>) {
        let identity = |base: &u64| {
            let known = self.world.known.get(base)?;
            if known.is_worlds {
                Some(Identity::Worlds(known.id))
            } else {
                known.label.map(Identity::Label)
            }
        };
        let is_on_heap = |storage| {
            matches!(storage, Storage::Object | Storage::Box | Storage::Raw | Storage::KeyPath)
        };
        let count = |base| {
            self.memory.around(base).filter(|it| is_on_heap(it.storage)).map_or(0, |it| it.count)
        };
        let mut named = Vec::from_iter(
            self.world
                .known
                .keys()
                .filter_map(|base| Some((identity(base)?, (count(*base), *base)))),
        );
        // A dead object's seed may have been used again.
        named.sort_unstable();
        let others = self
            .memory
            .slots
            .iter()
            .filter(|it| is_on_heap(it.storage) && identity(&it.base).is_none());
        let survivors = others.map(|it| it.base).chain(std::iter::repeat_n(0, self.leaks.count()));
        (named.into_iter().collect(), survivors.collect())
    }
}
