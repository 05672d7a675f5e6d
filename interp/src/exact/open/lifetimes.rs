//! Which objects have to be alive where, and whether the optimized run keeps them so.
//!
//! A *deinit barrier* is a call of the outside world, a load of a weak or unowned reference, or an
//! access to a global or through a pointer. Calls that are events correspond in order, and divide a
//! run into *intervals*. The other barriers may be deleted, merged and moved, so within an interval
//! they correspond by what they touch, and an object counts as held only if it is at every one that does.
//! What happens inside a deinit is no barrier, since deinits have no order among themselves.
//!
//! A pass may also add barriers: it splits an access, loads ahead of a loop, or makes a deinit a plain
//! call. So those that touch one thing correspond only if the optimized run has no more of them.

use super::sample::Seed;
use super::world::Phase;
use crate::exact::code::Site;
use crate::exact::machine::Machine;
use crate::exact::memory::{SET, Storage};
use crate::exact::stop::{Result, undefined};
use crate::exact::types::{HEADER, Kind, Layout, Ty};
use outlive_ir::Contract;
use outlive_ir::syntax::ValueId;
use rustc_hash::{FxHashMap, FxHashSet};
use std::ops::Range;

/// How many holders a barrier looks at, from the innermost, and how many objects it notes.
const MAX_HOLDERS: usize = 64;
const MAX_HELD: usize = 256;

/// Why objects are held.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in crate::exact) enum Hold {
    /// A lexical value or variable has them.
    Value(ValueId),
    /// The instruction in progress uses a value that `mark_dependence` has tied to them.
    Dependence,
    /// They are not: the callee has been given them to consume, and a pass may give it the lexical value itself.
    /// If a variable is lent `@inout`, only that one ceases to hold them.
    Lent,
    /// The variable does not hold them while this `[modify]` access is open, inside which Swift
    /// ignores deinit barriers. Other holders still do.
    Modified(ValueId),
}

pub(super) struct Holder<'a> {
    depth: usize,
    hold: Hold,
    /// The values that have taken over. It ends when any of them does.
    heirs: Option<&'a [ValueId]>,
    objects: Vec<u64>,
    variable: Option<(u64, &'a Layout<'a>)>,
}

impl Holder<'_> {
    fn is(&self, depth: usize, hold: Hold) -> bool {
        self.depth == depth
            && match (hold, self.heirs) {
                (Hold::Value(value), Some(heirs)) => heirs.contains(&value),
                _ => self.hold == hold,
            }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Barrier<'a> {
    /// Of this function, and whether its effects make it a barrier for lexical values too.
    Call(&'a str, bool),
    /// Of a reference to this object, and whether it was alive.
    WeakLoad(Seed, bool),
    Access,
    /// The start of an access that is checked at run time. A deinit must not move in after it.
    Scope,
}

/// An interval, and a thing that barriers touch in it.
type Key = (usize, Seed);

/// What the original says about the barriers of one interval that touch one thing.
struct Obligation<'a> {
    held: Vec<Seed>,
    /// Of the last of them.
    clock: u64,
    /// None if they differ.
    barrier: Option<Barrier<'a>>,
    site: Option<&'a Site<'a>>,
}

/// An object that is dead at a barrier.
#[derive(Clone, Copy)]
pub(super) struct Violation<'a> {
    pub object: u64,
    pub barrier: Barrier<'a>,
    /// None for the start of a scope.
    key: Option<Key>,
    pub death: Option<&'a Site<'a>>,
    /// The barrier in the original, and in the optimized version.
    pub sites: [Option<&'a Site<'a>>; 2],
}

#[derive(Default)]
pub(super) struct Lifetimes<'a> {
    /// How many barriers there have been.
    clock: u64,
    /// The name of the event that ends each interval.
    intervals: Vec<&'a str>,
    obligations: FxHashMap<Key, Obligation<'a>>,
    /// The latest clock at which each object met a `fix_lifetime`.
    fixed: FxHashMap<Seed, u64>,
    /// The checked accesses that were open at some release of each object.
    released_in: FxHashMap<Seed, Vec<Seed>>,
    dead: FxHashSet<Seed>,
    /// A hash of the order of all deaths and barriers.
    pub timing: Seed,
    /// How many objects the program has made in each group.
    births: FxHashMap<Seed, u64>,
    /// The objects whose deinit has done something that others can notice, or might.
    noisy: FxHashSet<Seed>,
    /// Whether the optimized run has left the original's path, so that barriers correspond no more.
    is_lost: bool,
    /// The dead objects that the original has yet to fix, each with the clock at which it does.
    early: Vec<(u64, u64)>,
    violations: Vec<Violation<'a>>,
    counts: FxHashMap<Key, u64>,
}

fn extent(address: u64, layout: &Layout) -> Range<u64> {
    address..address.saturating_add(layout.size.into())
}

fn overlaps(ranges: &[Range<u64>], other: Range<u64>) -> bool {
    ranges.iter().any(|it| it.start < other.end && other.start < it.end)
}

impl<'a> Machine<'a> {
    pub fn begin_hold(&mut self, hold: Hold, objects: Vec<u64>) -> Result {
        // A loop can define a value again without having ended it, if it never exits.
        if hold != Hold::Lent {
            self.end_hold(hold)?;
        }
        let depth = self.depth();
        self.world.holders.push(Holder { depth, hold, heirs: None, objects, variable: None });
        Ok(())
    }

    /// `hold` is about whatever is at `address` at the time.
    pub fn begin_variable(&mut self, hold: Hold, address: u64, ty: Ty) -> Result {
        if self.world.notes_holders() {
            let layout = self.types.layout(ty)?;
            self.begin_hold(hold, Vec::new())?;
            self.world
                .holders
                .last_mut()
                .into_iter()
                .for_each(|it| it.variable = Some((address, layout)));
        }
        Ok(())
    }

    /// The position of the first holder of this frame.
    fn own_holders(&self) -> usize {
        self.world.holders.partition_point(|holder| holder.depth < self.depth())
    }

    pub fn end_hold(&mut self, hold: Hold) -> Result {
        let (depth, first) = (self.depth(), self.own_holders());
        self.world
            .holders
            .extract_if(first.., |holder| holder.depth > depth || holder.is(depth, hold))
            .for_each(drop);
        Ok(())
    }

    pub fn move_hold(&mut self, value: ValueId, heirs: &'a [ValueId]) -> Result {
        let (depth, first) = (self.depth(), self.own_holders());
        let moved =
            self.world.holders[first..].iter_mut().filter(|it| it.is(depth, Hold::Value(value)));
        moved.for_each(|holder| holder.heirs = Some(heirs));
        if heirs.is_empty() {
            self.world.holders.retain(|holder| holder.heirs != Some(&[]));
        }
        Ok(())
    }

    pub fn end_holds_of_frame(&mut self) -> Result {
        let first = self.own_holders();
        self.world.holders.truncate(first);
        Ok(())
    }

    /// Adds the references in the value at `address` to `objects`, if there is one.
    pub fn list_references_at(
        &mut self,
        address: u64,
        layout: &Layout<'a>,
        objects: &mut Vec<u64>,
    ) -> Result {
        if layout.owners.is_empty() || self.state_at(address, layout) != Ok(SET) {
            return Ok(());
        }
        let bytes = self.memory.view(address, layout.size as usize)?.0.to_vec();
        self.list_references(&bytes, layout, objects)
    }

    /// Adds what the boxes and closures among `objects` hold, unless that is `in_flux`.
    fn open_boxes(&mut self, objects: &mut Vec<u64>, in_flux: &[Range<u64>]) -> Result {
        let mut next = 0;
        while let Some(&object) = objects.get(next).filter(|_| next < MAX_HELD) {
            next += 1;
            if let Some(ty) =
                self.memory.find(object).filter(|it| it.storage == Storage::Box).map(|it| it.ty)
            {
                let (content, layout) = (object + u64::from(HEADER), self.types.layout(ty)?);
                if !overlaps(in_flux, extent(content, layout)) {
                    self.list_references_at(content, layout, objects)?;
                }
            }
        }
        Ok(())
    }

    /// Whether `object` is alive, and of one of the program's classes or of a generic type.
    pub(super) fn is_instance_alive(&self, object: u64) -> bool {
        self.memory.around(object).is_some_and(|it| {
            let is_object =
                matches!(it.storage, Storage::Object | Storage::StackObject | Storage::BareObject);
            is_object && !it.is_dying && (self.is_programs(it.ty) || self.types.is_opaque(it.ty))
        })
    }

    fn ids(&self, objects: impl IntoIterator<Item = u64>) -> Vec<Seed> {
        let alive = objects.into_iter().filter(|&object| self.is_instance_alive(object));
        alive.filter_map(|object| Some(self.world.known.get(&object)?.id)).collect()
    }

    /// Lexical values count only at a deinit barrier.
    fn held(&mut self, is_deinit_barrier: bool) -> Result<Vec<Seed>> {
        let (contract, depth) = (self.world.plan.contract, self.depth());
        if contract == Contract::Strict && self.world.known.len() <= MAX_HELD {
            return Ok(self.ids(self.world.known.keys().copied()));
        }
        let (mut held, mut lent, mut in_flux) = (Vec::new(), Vec::new(), Vec::new());
        for index in (0..self.world.holders.len()).rev().take(MAX_HOLDERS) {
            let holder = &self.world.holders[index];
            let (hold, variable, mut objects) =
                (holder.hold, holder.variable, holder.objects.clone());
            if holder.depth > depth
                || hold == Hold::Lent && holder.depth == depth
                || (contract == Contract::Any || !is_deinit_barrier) && hold != Hold::Dependence
            {
                continue;
            }
            if let Some((address, layout)) = variable {
                if matches!(hold, Hold::Lent | Hold::Modified(_)) {
                    in_flux.push(extent(address, layout));
                } else if !overlaps(&in_flux, extent(address, layout)) {
                    self.list_references_at(address, layout, &mut objects)?;
                }
            }
            self.open_boxes(&mut objects, &in_flux)?;
            match hold {
                Hold::Lent => lent.append(&mut objects),
                _ => held.extend(objects.into_iter().filter(|object| !lent.contains(object))),
            }
        }
        Ok(self.ids(held))
    }

    pub fn fix_lifetimes(&mut self, mut objects: Vec<u64>) -> Result {
        self.open_boxes(&mut objects, &[])?;
        let (ids, lifetimes) = (self.ids(objects), &mut self.world.record.lifetimes);
        lifetimes.fixed.extend(ids.into_iter().map(|id| (id, lifetimes.clock)));
        Ok(())
    }

    /// Says whether some deinit is running, and notes of all that are that they can be noticed.
    fn note_noise(&mut self) -> bool {
        let dying = Vec::from_iter(self.dying());
        let ids = dying.iter().filter_map(|object| Some(self.world.known.get(object)?.id));
        self.world.record.lifetimes.noisy.extend(ids);
        !dying.is_empty()
    }

    /// Says whether it counts as one.
    fn barrier(&mut self, key: Seed, barrier: Barrier<'a>) -> Result<bool> {
        if self.world.phase == Phase::Setup
            || self.note_noise()
            || self.world.phase == Phase::Teardown
        {
            return Ok(false);
        }
        let (site, lifetimes) = (self.own_site(), &mut self.world.record.lifetimes);
        lifetimes.clock += 1;
        let (key, clock) = ((lifetimes.intervals.len(), key), lifetimes.clock);
        *lifetimes.counts.entry(key).or_default() += 1;
        let Some(guide) = self.world.guide.clone() else {
            let held = self.held(!matches!(barrier, Barrier::Call(_, false)))?;
            let new = || Obligation { held: held.clone(), clock, barrier: Some(barrier), site };
            let obligation = self.world.record.lifetimes.obligations.entry(key).or_insert_with(new);
            obligation.held.retain(|id| held.contains(id));
            (obligation.clock, obligation.barrier) =
                (clock, obligation.barrier.filter(|it| *it == barrier));
            return Ok(true);
        };
        let Some(obligation) = guide.lifetimes.obligations.get(&key).filter(|_| !lifetimes.is_lost)
        else {
            return Ok(true);
        };
        lifetimes.early.retain(|&(_, fixed)| fixed >= obligation.clock);
        let held = obligation.held.iter().filter_map(|id| self.world.by_id.get(id).copied());
        for object in Vec::from_iter(held.chain(lifetimes.early.iter().map(|&(object, _)| object)))
        {
            if self.memory.find(object).is_none_or(|it| it.is_dying) {
                self.violate(object, barrier, Some(key), obligation.site);
            }
        }
        self.world.record.lifetimes.is_lost = obligation.barrier != Some(barrier);
        Ok(true)
    }

    fn violate(
        &mut self,
        object: u64,
        barrier: Barrier<'a>,
        key: Option<Key>,
        original: Option<&'a Site<'a>>,
    ) {
        let (sites, death) =
            ([original, self.own_site()], self.world.known.get(&object).and_then(|it| it.death));
        let violations = &mut self.world.record.lifetimes.violations;
        if violations.len() < MAX_HELD {
            violations.push(Violation { object, barrier, key, death, sites });
        }
    }

    /// A call of the outside world, which may also end the interval.
    pub(super) fn call_barrier(
        &mut self,
        name: &'a str,
        is_event: bool,
        is_deinit_barrier: bool,
    ) -> Result {
        if self.barrier(Seed::of(name), Barrier::Call(name, is_deinit_barrier))?
            && is_event
            && is_deinit_barrier
        {
            let lifetimes = &mut self.world.record.lifetimes;
            let expected = self
                .world
                .guide
                .as_ref()
                .map(|it| it.lifetimes.intervals.get(lifetimes.intervals.len()));
            lifetimes.is_lost |= expected.is_some_and(|it| it != Some(&name));
            lifetimes.intervals.push(name);
        }
        Ok(())
    }

    /// The end of a slot for a noncopyable value. Swift's verifier does not notice if that is still
    /// there, unless it has references.
    pub fn require_empty(&mut self, address: u64, layout: &Layout<'a>) -> Result {
        match self.world.guide.is_none() && self.state_at(address, layout) == Ok(SET) {
            true => undefined("a slot is deallocated before the deinit of its value has run"),
            false => Ok(()),
        }
    }

    pub fn observe_weak_load(&mut self, object: u64) -> Result {
        let Some(id) = self.world.known.get(&object).map(|known| known.id) else { return Ok(()) };
        let is_alive = self.memory.find(object).is_some_and(|it| !it.is_dying);
        self.barrier(id.named("weak"), Barrier::WeakLoad(id, is_alive)).map(|_| ())
    }

    /// What both runs call the memory at `address`.
    fn place_of(&self, address: u64) -> Option<Seed> {
        let base = self.memory.around(address)?.base;
        Some(
            self.world
                .known
                .get(&base)
                .filter(|it| it.id != Seed(base))?
                .id
                .child(address.wrapping_sub(base)),
        )
    }

    /// An access that is written as one to a global or through a pointer. The optimizer sees through
    /// pointers into objects and the stack, and knows that a constant does not change.
    pub fn observe_access(&mut self, address: u64, is_read: bool) -> Result {
        let Some(allocation) = self.memory.around(address) else { return Ok(()) };
        let is_variable = || {
            self.world.variables.iter().any(|it| it.address == allocation.base && !it.is_constant)
        };
        if allocation.storage != Storage::Raw
            && !(allocation.storage == Storage::Static && is_variable())
        {
            return Ok(());
        }
        let place = self.place_of(address).unwrap_or_default();
        self.barrier(place.child(is_read.into()), Barrier::Access).map(|_| ())
    }

    /// The program makes an object. It is known by its class, its interval and its number among those.
    pub fn observe_birth(&mut self, object: u64, class: Ty) -> Result {
        if !self.is_programs(class) {
            return Ok(());
        }
        let (name, lifetimes) = (self.type_name(class).0, &mut self.world.record.lifetimes);
        let group = name.child(lifetimes.intervals.len() as u64);
        let count = lifetimes.births.entry(group).or_default();
        *count += 1;
        let id = group.child(*count);
        self.get_to_know(object, id)?.group = Some(group);
        self.narrate(true, |m| format!("{} is allocated", m.show_object(object)));
        self.pin(object)
    }

    fn open_scopes(&self) -> Vec<Seed> {
        self.accesses.keys().filter_map(|&address| self.place_of(address)).collect()
    }

    pub(super) fn observe_release(&mut self, object: u64) {
        if !self.accesses.is_empty()
            && self.world.notes_holders()
            && let Some(id) = self.world.known.get(&object).map(|known| known.id)
        {
            let scopes = self.open_scopes();
            let all = self.world.record.lifetimes.released_in.entry(id).or_default();
            all.extend(Vec::from_iter(scopes.into_iter().filter(|it| !all.contains(it))));
        }
    }

    pub fn observe_death(&mut self, object: u64) -> Result {
        let site = self.own_site();
        let Some(known) = self.world.known.get_mut(&object) else { return Ok(()) };
        known.death = site;
        let (id, class, is_made_up) = (known.id, known.ty, known.recipe.is_some());
        if known.storage == Storage::Box || !self.is_programs(class) && !self.types.is_opaque(class)
        {
            return Ok(());
        }
        if is_made_up && self.deinit_of(class)?.is_none() {
            self.note_noise();
            self.world.record.lifetimes.noisy.insert(id);
            self.play_deinit()?;
        }
        if self.world.phase != Phase::Running {
            return Ok(());
        }
        let (scopes, lifetimes) = (self.open_scopes(), &mut self.world.record.lifetimes);
        lifetimes.timing = lifetimes.timing.child(id.0).child(lifetimes.clock);
        let Some(guide) = self.world.guide.clone() else {
            lifetimes.dead.insert(id);
            return Ok(());
        };
        lifetimes.early.extend(guide.lifetimes.fixed.get(&id).map(|&clock| (object, clock)));
        // A release that was there already may well become the last, when a pass hoists another.
        let were = guide.lifetimes.released_in.get(&id).map_or(&[][..], Vec::as_slice);
        let has_moved_in =
            guide.lifetimes.dead.contains(&id) && scopes.iter().any(|it| !were.contains(it));
        // Off the script, the world leaves other objects in memory than it left for the original.
        if has_moved_in
            && !lifetimes.is_lost
            && !self.world.script.is_off
            && self.world.plan.contract != Contract::Any
            && !guide.has_unchecked_access
        {
            self.violate(object, Barrier::Scope, None, None);
        }
        Ok(())
    }

    /// A deinit that the module does not show may do anything. This one counts in the global variables.
    fn play_deinit(&mut self) -> Result {
        if self.world.sample.style.overwrite == 0 || self.world.phase != Phase::Running {
            return Ok(());
        }
        for index in 0..self.world.variables.len() {
            let variable = &self.world.variables[index];
            let is_number = self.types.kind(variable.ty) == Kind::Int(64)
                || self.types.arguments_of(variable.ty, "Int").is_some();
            if let Ok(count) = self.memory.word(variable.address)
                && is_number
                && !variable.is_constant
                && !self.is_under_checked_access(variable.address)
            {
                if !self.may_write(variable.address, 8) {
                    return undefined("a deinit writes to a global that the program has borrowed");
                }
                self.memory.set_word(variable.address, count.wrapping_add(1))?;
            }
        }
        Ok(())
    }

    /// Gives a new object one more count, if deinits are deferred.
    pub(super) fn pin(&mut self, object: u64) -> Result {
        let is_counted =
            matches!(self.memory.at(object)?.storage, Storage::Object | Storage::StackObject);
        if let Some(known) = self
            .world
            .known
            .get_mut(&object)
            .filter(|_| is_counted && self.world.plan.defers_deinits)
        {
            known.is_pinned = true;
            self.memory.at(object)?.count += 1;
        }
        Ok(())
    }

    pub fn unpin(&mut self, object: u64) -> Result {
        let was_pinned =
            self.world.known.get_mut(&object).is_some_and(|it| std::mem::take(&mut it.is_pinned));
        if was_pinned && self.memory.find(object).is_some_and(|it| !it.is_dying) {
            self.nested(0, |m| m.release(object))?;
        }
        Ok(())
    }

    /// The first early death of this run that something could notice, of an object that is surely the original's.
    pub(super) fn violation(&self) -> Option<Violation<'a>> {
        let (original, own) = (&self.world.guide.as_ref()?.lifetimes, &self.world.record.lifetimes);
        own.violations.iter().copied().find(|violation| {
            let known = &self.world.known[&violation.object];
            let is_noticed = match violation.barrier {
                Barrier::Call(..) => known.recipe.is_some() || known.label.is_some(),
                Barrier::WeakLoad(target, _) => target == known.id,
                Barrier::Access | Barrier::Scope => false,
            };
            let corresponds = |key| own.counts.get(&key) <= original.counts.get(&key);
            (is_noticed || original.noisy.contains(&known.id))
                && violation.key.is_none_or(corresponds)
                && known
                    .group
                    .is_none_or(|group| original.births.get(&group) == own.births.get(&group))
        })
    }
}
