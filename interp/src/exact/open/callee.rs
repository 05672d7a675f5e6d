//! The world as a callee: an adversary within the declared effects.

use super::make::{Recipe, Source, is_silent_closure};
use super::observe::Look;
use super::sample::Seed;
use super::script::Step;
use super::world::{Cell, Handle, Phase};
use crate::exact::machine::Machine;
use crate::exact::memory::{Allocation, LAZY, SET, Storage, word};
use crate::exact::stop::{Result, Stop, fault, undefined};
use crate::exact::types::{Convention, Signature, Slot};
use crate::stop::MemoryError;
use outlive_ir::syntax::Function;

/// The most counts that the world keeps of what it is given.
const MAX_HANDLES: usize = 24;

/// A function that has neither a body nor a shim, and what it may do.
#[derive(Clone, Copy)]
pub(in crate::exact) struct External<'a> {
    pub name: &'a str,
    /// Whether anything can tell that it was called. If not, a pass may delete, merge and move calls.
    is_event: bool,
    is_barrier: bool,
    /// Whether it reads more than its arguments.
    reads: bool,
    /// Whether it writes to more than its `inout` arguments, keeps arguments and calls closures.
    meddles: bool,
    releases: bool,
    source: Source,
    /// The lines that list its effects, if it has them.
    listed: Option<&'a [Box<str>]>,
}

impl<'a> External<'a> {
    pub fn new(name: &'a str, declaration: Option<&'a Function>) -> External<'a> {
        let unknown = External {
            name,
            is_event: true,
            is_barrier: true,
            reads: true,
            meddles: true,
            releases: true,
            source: Source::Given,
            listed: None,
        };
        let Some(declaration) = declaration else { return unknown };
        let pure = External {
            is_event: false,
            meddles: false,
            releases: false,
            source: Source::Pure,
            ..unknown
        };
        let lines = declaration.body.as_ref().map_or(&[][..], |body| &body.effects);
        if let Some(global) = lines.iter().find(|line| line.starts_with("[global")) {
            let (is_event, is_barrier) = (
                global.contains("write") || global.contains("destroy"),
                global.contains("deinit_barrier"),
            );
            let source = match global.contains("allocate") {
                _ if is_event => Source::Given,
                true => Source::Fresh,
                false => Source::Pure,
            };
            return External {
                is_event,
                is_barrier,
                reads: false,
                source,
                listed: Some(lines),
                ..pure
            };
        }
        match () {
            _ if declaration.has("[readnone]") || declaration.has("[global_init]") => {
                External { reads: false, is_barrier: false, ..pure }
            }
            _ if declaration.has("[readonly]") => pure,
            _ if declaration.has("[releasenone]") => {
                External { releases: false, meddles: lines.is_empty(), ..unknown }
            }
            // The lines say what does not escape.
            _ => External { meddles: lines.is_empty(), ..unknown },
        }
    }

    /// Whether it may have `effect` on the memory that its argument number `position` is the address of.
    fn may(&self, position: usize, effect: &str) -> bool {
        let Some(lines) = self.listed else { return self.is_event || effect == "read" };
        let label = format!("[%{position}:");
        let covers = |part: &str| {
            matches!(part.trim().split_once(' '), Some((own, "v**" | "**")) if own == effect)
                || part.trim() == effect
        };
        lines
            .iter()
            .filter_map(|line| line.strip_prefix(&label))
            .any(|list| list.trim_end_matches(']').split(',').any(covers))
    }
}

pub(in crate::exact) enum Played {
    Returned(Vec<u8>),
    Threw(Vec<u8>),
    /// With the number of the coroutine.
    Yielded(Vec<Vec<u8>>, u64),
}

/// One that the world plays, and what it has lent.
pub(super) struct Coroutine<'a> {
    external: &'a External<'a>,
    cells: Vec<Cell>,
}

impl<'a> Machine<'a> {
    /// The cells of `slots`, whose values are in `bytes`. A direct one gets memory, which the caller frees.
    pub(super) fn unpack(&mut self, slots: &[Slot], mut bytes: &[u8]) -> Result<Vec<Cell>> {
        let mut cells = Vec::new();
        for &slot in slots {
            let size = if slot.convention.is_indirect() {
                8
            } else {
                self.types.layout(slot.ty)?.size as usize
            };
            let Some(value) = bytes.get(..size) else {
                return undefined("a function is called with too few arguments");
            };
            bytes = bytes.get(size.next_multiple_of(8)..).unwrap_or_default();
            let address =
                if slot.convention.is_indirect() { word(value) } else { self.scratch(slot.ty)? };
            if !slot.convention.is_indirect() {
                self.memory.write(address, value)?;
            }
            cells.push(Cell { address, slot });
        }
        Ok(cells)
    }

    /// What is passed for `cell`, in whole words.
    pub(super) fn pack(&mut self, cell: Cell) -> Result<Vec<u8>> {
        let size = self.types.layout(cell.slot.ty)?.size as usize;
        let mut bytes = match cell.slot.convention.is_indirect() {
            true => cell.address.to_le_bytes().into(),
            false => self.memory.view(cell.address, size)?.0.to_vec(),
        };
        bytes.resize(bytes.len().next_multiple_of(8), 0);
        Ok(bytes)
    }

    pub(super) fn make_cell(&mut self, slot: Slot, recipe: Recipe) -> Result<Cell> {
        let address = self.scratch(slot.ty)?;
        if !slot.convention.is_result() {
            self.make(address, slot.ty, recipe)?;
        }
        Ok(Cell { address, slot })
    }

    /// Destroys the value in `cell`, deinits and all.
    pub(super) fn destroy_cell(&mut self, cell: Cell) -> Result {
        let layout = self.types.layout(cell.slot.ty)?;
        if layout.owners.is_empty() {
            return Ok(());
        }
        self.nested(0, |m| m.destroy_at(cell.address, layout).and_then(|()| m.clean_up()))
            .map(|_| ())
    }

    pub fn play(
        &mut self,
        external: &'a External<'a>,
        signature: &'a Signature<'a>,
        arguments: &[u8],
        may_throw: bool,
    ) -> Result<Played> {
        let cells = self.unpack(signature.parameters, arguments)?;
        let never_returns =
            self.types.is_uninhabited(signature.result.ty) && signature.error.is_none();
        let is_event = (external.is_event || never_returns) && self.world.phase != Phase::Setup;
        let (seed, look) = self.look_at_call(external, &cells, is_event)?;
        if is_event {
            let (record, guide) = (&mut self.world.record, self.world.guide.as_ref());
            record.last_call = Some(record.events.len());
            if guide.is_some_and(|it| it.is_unreachable && it.last_call == record.last_call) {
                return Err(Box::new(Stop::NeverReturns));
            }
        }
        if is_event && external.meddles && !self.world.plan.is_closed {
            self.meddle(external, &cells, look, seed)?;
        }
        if never_returns {
            let on_stack = |it: &&Handle| {
                self.memory.around(it.object).is_some_and(|it| {
                    matches!(it.storage, Storage::StackObject | Storage::BareObject)
                })
            };
            return match self.world.handles.iter().find(on_stack) {
                Some(kept) => fault(MemoryError::OutlivesFrame, kept.object),
                None => Err(Box::new(Stop::NeverReturns)),
            };
        }
        let can_throw = |error: &Slot| {
            may_throw && !is_silent_closure(external.name) && !self.types.is_uninhabited(error.ty)
        };
        let mut error = signature.error.filter(can_throw);
        if error.is_some() {
            let throw = if self.world.sample.salts.contains_key(&seed.named("throw")) {
                8
            } else {
                self.world.sample.style.throw
            };
            error = error.filter(|_| self.world.draw(seed.named("throw")).chance(throw));
        }
        let recipe = Recipe::new(seed, external.source);
        self.use_arguments(external, &cells, recipe, error.is_some())?;
        if !signature.yields.is_empty() {
            return self.lend(external, signature.yields, recipe);
        }
        let slot = error.unwrap_or(signature.result);
        let bytes = if slot.convention.is_indirect() {
            Vec::new()
        } else {
            self.make_result(slot, recipe.part(u64::MAX))?
        };
        Ok(if error.is_some() { Played::Threw(bytes) } else { Played::Returned(bytes) })
    }

    /// Gives the seed of all that the call does. That of a call without effects is a hash of what it reads.
    fn look_at_call(
        &mut self,
        external: &External<'a>,
        cells: &[Cell],
        is_event: bool,
    ) -> Result<(Seed, Look)> {
        let (callee, mut look) = (Seed::of(external.name), self.begin_look(external.reads));
        if self.world.phase == Phase::Setup && external.is_event {
            return Ok((self.world.next_call(callee.named("setup")), look));
        }
        if is_event || external.is_barrier {
            self.call_barrier(external.name, is_event, external.is_barrier)?;
        }
        if is_event {
            self.begin_event(external.name)?;
        } else {
            self.world.script.hash = Some(self.world.sample.seed.child(callee.0));
        }
        let is_read = |(position, it): &(usize, &Cell)| {
            !it.slot.convention.is_result()
                && (!it.slot.convention.is_indirect() || external.may(*position, "read"))
        };
        let given = Vec::from_iter(cells.iter().enumerate().filter(is_read));
        self.narrate(false, |m| {
            let values = Vec::from_iter(given.iter().map(|(_, it)| m.show(it.address, it.slot.ty)));
            format!("call {}({})", external.name, values.join(", "))
        });
        for (position, &cell) in given {
            self.look_at_cell(&mut look, Step::Numbered("argument", position), cell)?;
        }
        let closures = look.closures.len();
        if external.reads {
            self.look_at_roots(&mut look)?;
        }
        look.closures.truncate(closures);
        let hash = self.world.script.hash.take();
        Ok((hash.unwrap_or_else(|| self.world.next_call(callee)), look))
    }

    /// Does what a callee is free to do, as far as this sample's world is so inclined.
    fn meddle(
        &mut self,
        external: &External<'a>,
        cells: &[Cell],
        look: Look,
        seed: Seed,
    ) -> Result {
        let style = self.world.sample.style;
        let chosen = (0..)
            .zip(&look.variables)
            .map(|(index, &it)| (seed.named("overwrite").child(index), it));
        let chosen = Vec::from_iter(chosen.filter(|(dice, _)| dice.chance(style.overwrite)));
        // One write may free the object of the next, so a callee holds each while it writes to it.
        let is_counted =
            |it: &&Allocation| matches!(it.storage, Storage::Object | Storage::Box) && !it.is_dying;
        let owners =
            chosen.iter().filter_map(|(_, it)| self.memory.around(it.0).filter(is_counted));
        let owners = Vec::from_iter(owners.map(|it| it.base));
        for &owner in &owners {
            self.memory.at(owner)?.count += 1;
        }
        for (dice, (address, ty)) in chosen {
            let layout = self.types.layout(ty)?;
            if self.world.script.is_off || !(external.releases || layout.owners.is_empty()) {
                continue;
            }
            // What was passed by address is under an access, whether or not that is marked.
            let is_passed = cells
                .iter()
                .any(|it| (address..address + u64::from(layout.size)).contains(&it.address));
            let is_free = self.state_at(address, layout) == Ok(SET)
                && self.may_write(address, layout.size)
                && !is_passed;
            if self.world.script.agree(is_free.into()) == 1 {
                self.overwrite(
                    Cell { address, slot: Slot { ty, convention: Convention::Inout } },
                    Recipe::new(dice, Source::Given),
                )?;
            }
        }
        for owner in owners {
            match &mut self.memory.at(owner)?.count {
                count @ 2.. => *count -= 1,
                _ => _ = self.nested(0, |m| m.release(owner))?,
            }
        }
        for index in (0..self.world.handles.len()).rev() {
            let is_due = seed
                .named("drop")
                .child(self.world.handles[..index].iter().filter(|it| it.is_root).count() as u64)
                .chance(style.overwrite / 2);
            if external.releases
                && is_due
                && self.world.handles.get(index).is_some_and(|it| it.may_drop)
            {
                let object = self.world.handles.remove(index).object;
                self.nested(0, |m| m.release(object))?;
            }
        }
        for (position, cell) in (0..).zip(cells).filter(|(_, it)| !it.slot.convention.is_result()) {
            let (layout, mut objects) = (self.types.layout(cell.slot.ty)?, Vec::new());
            if seed.named("keep").child(position).chance(style.keep)
                && self.world.handles.iter().filter(|it| it.is_root).count() < MAX_HANDLES
            {
                self.list_references_at(cell.address, layout, &mut objects)?;
            }
            if let Some(&object) = objects.iter().find(|&&it| self.is_instance_alive(it)) {
                self.retain(object)?;
                self.world.handles.push(Handle { object, may_drop: true, is_root: true });
            }
        }
        if external.releases { self.call_back(&look.closures, seed) } else { Ok(()) }
    }

    /// Replaces the value in `cell`. The old one dies after the new one is in place.
    pub(super) fn overwrite(&mut self, cell: Cell, recipe: Recipe) -> Result {
        let (old, layout) = (self.scratch(cell.slot.ty)?, self.types.layout(cell.slot.ty)?);
        self.memory.copy(cell.address, old, layout.size as usize)?;
        if self.state_at(old, layout)? != LAZY {
            self.check(cell.address, layout)?;
        }
        self.make(cell.address, cell.slot.ty, recipe)?;
        self.discard(old, cell.slot.ty)
    }

    /// Does to each argument what its convention asks.
    fn use_arguments(
        &mut self,
        external: &External<'a>,
        cells: &[Cell],
        recipe: Recipe,
        throws: bool,
    ) -> Result {
        for (position, &cell) in cells.iter().enumerate() {
            let (recipe, Cell { address, slot }) = (recipe.part(position as u64), cell);
            let is_trivial = self.types.layout(slot.ty)?.owners.is_empty();
            match slot.convention {
                Convention::Out if !throws => self.make(address, slot.ty, recipe)?,
                Convention::ErrorOut if throws => self.make(address, slot.ty, recipe)?,
                Convention::Inout
                    if external.may(position, "write")
                        && (is_trivial
                            || external.releases
                            || external.may(position, "destroy") && external.listed.is_some())
                        && self.world.draw(recipe.seed.named("refill")).chance(10) =>
                {
                    self.overwrite(cell, recipe)?;
                }
                Convention::In | Convention::Owned => self.destroy_cell(cell)?,
                _ => {}
            }
            if !slot.convention.is_indirect() {
                self.free(address);
            }
        }
        Ok(())
    }

    fn make_result(&mut self, slot: Slot, recipe: Recipe) -> Result<Vec<u8>> {
        let cell = self.make_cell(slot, recipe)?;
        if !slot.convention.is_consumed() {
            let (layout, mut objects) = (self.types.layout(slot.ty)?, Vec::new());
            self.list_references_at(cell.address, layout, &mut objects)?;
            self.world.handles.extend(objects.into_iter().map(|object| Handle {
                object,
                may_drop: false,
                is_root: false,
            }));
        }
        self.pack(cell).inspect(|_| self.free(cell.address))
    }

    fn lend(
        &mut self,
        external: &'a External<'a>,
        yields: &[Slot],
        recipe: Recipe,
    ) -> Result<Played> {
        let (mut cells, mut values) = (Vec::new(), Vec::new());
        for (index, &slot) in (0..).zip(yields) {
            let cell = *cells.push_mut(self.make_cell(slot, recipe.part(u64::MAX - index))?);
            values.push(self.pack(cell)?);
        }
        self.world.coroutines.push(Some(Coroutine { external, cells }));
        Ok(Played::Yielded(values, self.world.coroutines.len() as u64 - 1))
    }

    pub fn end_played_coroutine(&mut self, number: u64, aborts: bool) -> Result {
        let Some(Coroutine { external, cells }) =
            self.world.coroutines.get_mut(number as usize).and_then(Option::take)
        else {
            return undefined("a coroutine that is not suspended is resumed");
        };
        let lent =
            Vec::from_iter(cells.iter().filter(|it| !it.slot.convention.is_consumed()).copied());
        if external.is_event && self.world.phase != Phase::Setup {
            let name = if aborts { "the abort of a coroutine" } else { "the end of a coroutine" };
            self.look_at_call(&External { name, ..*external }, &lent, true)?;
        }
        lent.into_iter().try_for_each(|cell| self.destroy_cell(cell))?;
        cells.into_iter().for_each(|cell| self.free(cell.address));
        Ok(())
    }
}
