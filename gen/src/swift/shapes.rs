//! The patterns that passes look for.
//!
//! Between the steps of each lies a [gap](Generator::gap), which is often empty or harmless and
//! sometimes holds the one step that makes the optimization wrong. If that step ends something
//! that the pattern needs, the pattern stops there.

use super::function::Generator;
use super::pool::{Hold, Id, Memory, Rights, Role, Set};
use super::prelude::{Region, WEAK_FIELD};
use outlive_ir::{AccessKind, Convention, Op, Type};

/// Perturbing.
impl Generator<'_, '_> {
    /// Makes `id` part of the current pattern, so that its position keeps its meaning.
    fn subject(&mut self, id: Id) -> Id {
        self.pool.reserved |= id;
        self.focus |= id;
        id
    }

    fn live(&self, id: Id) -> Option<Id> {
        self.pool.is_live(id).then_some(id)
    }

    /// Something that may disturb `id`, directly or on some paths only; or something random.
    /// Gives `None` if that leaves the pool too full to go on.
    fn gap(&mut self, id: Id) -> Option<()> {
        match self.choices.below(16) {
            0..=3 => {}
            4..=7 => self.random_statement(),
            8..=12 => _ = self.disturb(id),
            13 => _ = self.counted_loop(&mut |g| _ = g.disturb(id)),
            _ => self.on_some_path(|g| _ = g.disturb(id)),
        }
        self.pool.has_room().then_some(())
    }

    fn on_some_path(&mut self, mut code: impl FnMut(&mut Self)) {
        let mut skips = self.choices.flip();
        self.if_else(&mut |g| {
            if !skips {
                code(g);
            }
            skips = !skips;
        });
    }

    /// Runs `step` here, or now and then on some paths only or in a loop.
    fn somewhere(&mut self, mut step: impl FnMut(&mut Self)) {
        match self.choices.below(10) {
            0 => self.on_some_path(step),
            1 => _ = self.if_else(&mut step),
            2 => _ = self.counted_loop(&mut step),
            _ if self.pool.has_room() => step(self),
            _ => {}
        }
    }

    /// One step that touches `id`, or may touch it under another name.
    fn disturb(&mut self, id: Id) -> Option<()> {
        self.live(id).filter(|_| self.pool.has_room())?;
        let externals = &self.prelude.externals;
        match self.choices.below(16) {
            0..=2 => return self.call_external(externals.barrier, None),
            3 => return self.call_one_of(externals.restricted.clone()),
            4 => return self.call_helper().or_else(|| self.end_one()),
            _ => {}
        }
        if self.pool.values().has(id) {
            return match self.choices.below(5) {
                0 => self.try_end(id),
                1 if self.pool.consumable().has(id) => self.give_away(id),
                2 => self.switch_on(id, &mut Self::random_arm).or_else(|| self.use_value(id)),
                _ => self.use_value(id),
            };
        }
        let alias = if self.choices.flip() { self.keeping(id, |g| g.alias_of(id)) } else { None };
        let mut place = alias.unwrap_or(id);
        let scope =
            if self.choices.chance(20) { self.access(place, AccessKind::Modify) } else { None };
        place = scope.unwrap_or(place);
        let reserved = self.pool.reserved;
        self.pool.reserved |= place;
        match self.choices.below(12) {
            0..=3 => self.store(place),
            4 => self.take(place).map(drop).or_else(|| self.swap(place)),
            5 => self.destroy_content(place).or_else(|| self.swap(place)),
            6 | 7 => self.pass_address(place),
            8 => self.copy_elsewhere(place),
            9 => self.copy_into(place),
            _ => self.read(place).map(drop),
        };
        self.pool.reserved = reserved;
        self.try_end(scope?)
    }

    fn copy_into(&mut self, place: Id) -> Option<()> {
        let ty = self.pool[place].ty;
        let source = self.pick(self.places_where(|g, id| g.pool[id].ty == ty) - place)?;
        let take = self.choices.chance(35);
        self.copy_addr(source, place, take)
    }

    /// `place`, or now and then a part of it or another name for it.
    fn roughly(&mut self, place: Id) -> Option<Id> {
        self.live(place)?;
        let near = match self.choices.below(8) {
            0 | 1 => self.element(place),
            2 => self.keeping(place, |g| g.alias_of(place)),
            3 => Some(self.pool[place].memory.root),
            _ => None,
        };
        Some(near.unwrap_or(place))
    }

    /// An owned value that the pattern may end.
    fn owned_subject(&mut self) -> Option<Id> {
        let id = match self.pick(self.pool.consumable()) {
            Some(id) if self.choices.chance(70) => id,
            _ => {
                let ty = Some(self.random_type()).filter(|&ty| !self.types.is_trivial(ty));
                let id = self.new_value(ty.unwrap_or(self.prelude.named.node));
                if self.choices.chance(self.profile.lexical) { self.move_value(id) } else { id }
            }
        };
        Some(self.subject(id))
    }

    /// The last use of a value, something else, and the value's end.
    fn use_then_end(&mut self, value: Id, keeper: Id) -> Option<()> {
        if self.choices.chance(75) {
            self.somewhere(|g| _ = g.use_value(value));
        }
        self.gap(keeper)?;
        if self.choices.chance(60) {
            self.call_external(self.prelude.externals.barrier, None);
        }
        if self.choices.chance(15) {
            self.on_some_path(|g| _ = g.try_end(value));
        }
        self.try_end(value)
    }
}

/// Lifetimes.
impl Generator<'_, '_> {
    /// A value ends while a copy of it, forwarded or not, is still alive.
    pub(super) fn copy_kept_in_value(&mut self) -> Option<()> {
        let original = self.owned_subject()?;
        let mut copy = self.copy(original);
        for _ in 0..self.choices.pick(&[0, 0, 1, 1, 2]) {
            if self.pool[copy].role == Role::Owned {
                copy = self.forward(copy).unwrap_or(copy);
            }
        }
        self.subject(copy);
        let (first, second) =
            if self.choices.chance(80) { (original, copy) } else { (copy, original) };
        self.gap(second)?;
        if self.pool.is_live(second) && self.choices.flip() {
            // The copy lives on as a payload, or not at all, depending on its case.
            self.switch_on(second, &mut |g| _ = g.use_then_end(first, first));
        }
        self.use_then_end(first, second)?;
        self.gap(second)?;
        self.use_value(second)
    }

    /// A value ends while a copy of it is in memory.
    pub(super) fn copy_kept_in_memory(&mut self) -> Option<()> {
        let original = self.owned_subject()?;
        let mut copy = self.copy(original);
        if self.choices.chance(25) {
            copy = self.forward(copy).unwrap_or(copy);
        }
        let ty = self.pool[copy].ty;
        let kept = self.pool.with_needs(copy) | original;
        let place = self.keeping_all(kept, |g| g.destination(ty, Set::EMPTY))?;
        self.subject(place);
        self.subject(copy);
        if self.choices.chance(10) {
            self.on_some_path(|g| _ = g.store_with(place, |g| g.consume(copy)));
        } else {
            self.store_with(place, |g| g.consume(copy))?;
        }
        self.gap(place)?;
        self.use_then_end(original, place)
    }

    /// A copy that a borrow could replace.
    pub(super) fn short_lived_copy(&mut self) -> Option<()> {
        let (source, copy) = if self.choices.flip() {
            let source = self.counted_value()?;
            (source, self.copy(source))
        } else {
            let source = self.full_place(Rights::Read)?;
            (source, self.load(source)?)
        };
        self.subject(source);
        self.subject(copy);
        self.gap(source)?;
        self.use_then_end(copy, source)
    }

    /// An unowned reference that is followed while its object is, most likely, still alive.
    pub(super) fn unowned_reference(&mut self) -> Option<()> {
        let node = self.value_of(self.prelude.named.node);
        self.subject(node);
        let unowned = self.emit_unowned(self.pool[node].value);
        let unowned = self.add_value(unowned, Role::Owned, Set::EMPTY);
        self.subject(unowned);
        self.keeping(node, |g| {
            g.gap(unowned)?;
            g.somewhere(|g| _ = g.load_unowned(unowned));
            Some(())
        })?;
        if self.choices.chance(80) {
            self.try_end(unowned);
        }
        self.try_end(node)
    }

    /// A weak reference shows whether an object is still alive.
    pub(super) fn watched_lifetime(&mut self) -> Option<()> {
        let named = &self.prelude.named;
        let node = self.value_of(named.node);
        self.subject(node);
        let (holder, address) = if self.choices.flip() {
            let owner = self.keeping(node, |g| g.value_of(named.owner));
            let owner = self.guaranteed(owner);
            let address = self.emit_field_address(self.pool[owner].value, WEAK_FIELD, false);
            self.store_weak(node, address, false);
            (owner, address)
        } else {
            let slot = self.private_slot(named.weak_node);
            let address = self.pool[slot].value;
            self.store_weak(node, address, true);
            (slot, address)
        };
        // A side path would end a weak slot without emptying it, so there is no gap here.
        self.keeping(holder, |g| {
            g.use_value(node);
            if g.choices.chance(30) {
                g.try_end(node);
            }
            g.load_weak(address);
        });
        if self.pool[holder].role == Role::PrivateSlot {
            self.builder.inst(Op::DestroyAddr, &[address]);
            self.end(holder);
        }
        self.try_end(node)
    }
}

/// Memory.
impl Generator<'_, '_> {
    /// A load of what was stored or loaded before, whole or in part.
    pub(super) fn reload(&mut self) -> Option<()> {
        let place = self.writable_place()?;
        self.subject(place);
        self.somewhere(|g| {
            if let Some(first) = g.roughly(place)
                && (g.choices.chance(60) || g.load(first).is_none())
            {
                g.store(first);
            }
        });
        self.gap(place)?;
        self.somewhere(|g| _ = g.roughly(place).and_then(|second| g.read(second)));
        Some(())
    }

    /// A store that a later one, or the end of its variable, makes dead. Mostly a trivial one,
    /// since no other can simply be removed.
    pub(super) fn overwrite(&mut self) -> Option<()> {
        let place = match self.choices.below(8) {
            0 => self.writable_place()?,
            1 | 2 => self.destination(self.prelude.named.point, Set::EMPTY)?,
            _ => self.destination(Type::I64, Set::EMPTY)?,
        };
        self.subject(place);
        self.roughly(place).and_then(|first| self.store(first));
        self.gap(place)?;
        if self.pool[place].role == Role::Slot && self.choices.chance(30) {
            return self.try_end(place);
        }
        self.somewhere(|g| _ = g.roughly(place).and_then(|second| g.store(second)));
        Some(())
    }

    /// A stack slot that only passes a value on, from memory or to it.
    pub(super) fn temporary(&mut self) -> Option<()> {
        let other = self.full_place(Rights::Read)?;
        self.subject(other);
        let slot = self.new_slot(self.pool[other].ty);
        self.subject(slot);
        let take = self.choices.chance(40);
        match self.choices.below(8) {
            0 => self.store(slot)?,
            1 => self.pass_as(slot, Convention::Out)?,
            _ => self.copy_addr(other, slot, take)?,
        }
        self.gap(other)?;
        self.somewhere(|g| {
            let take = g.choices.flip();
            match g.choices.below(8) {
                0 | 1 => g.pass_as(slot, Convention::InGuaranteed),
                2 => g.pass_as(slot, Convention::In),
                3 => g.copy_addr(slot, other, take),
                4 => g.live(slot).and_then(|slot| g.copy_elsewhere(slot)),
                _ => g.roughly(slot).and_then(|part| g.read(part)).map(drop),
            };
        });
        self.gap(other)?;
        self.try_end(slot)
    }

    /// A local variable that is only loaded and stored, so that it can live in registers.
    pub(super) fn variable(&mut self) -> Option<()> {
        let ty = self.storable_type();
        let slot = self.new_slot(ty);
        self.subject(slot);
        self.store(slot)?;
        let stores = self.choices.pick(&[0, 30, 50]);
        for _ in 0..self.choices.between(1, 3) {
            self.somewhere(|g| {
                let part = if g.choices.chance(20) { g.element(slot) } else { None };
                let place = part.unwrap_or(slot);
                if g.choices.chance(stores) {
                    g.store(place);
                } else {
                    g.read(place);
                }
            });
            if self.choices.chance(30) {
                self.gap(slot)?;
            }
        }
        self.read(slot);
        self.try_end(slot)
    }

    /// Memory is emptied on the main path or on a dead end, and the other one reads it.
    pub(super) fn take_near_dead_end(&mut self) -> Option<()> {
        let mut place = self.full_place(Rights::Write)?;
        if self.is_exposed(place) {
            place = self.access(place, AccessKind::Modify)?;
        }
        self.subject(place);
        let touch = |g: &mut Self| {
            let place = g.roughly(place)?;
            match g.choices.below(6) {
                0 => g.store(place),
                1 => g.destroy_content(place),
                2 => g.pass_address(place),
                3 => g.load(place).and_then(|value| g.show(value)),
                _ => g.take(place).and_then(|value| g.show(value)),
            }
        };
        if self.choices.flip() {
            self.store(place);
        } else {
            touch(self);
        }
        self.dead_end(|g| {
            touch(g);
            g.gap(place);
        })?;
        touch(self)
    }

    /// Two loads, in and around a scope in which the memory cannot change.
    pub(super) fn read_scope(&mut self) -> Option<()> {
        let place = self.full_place(Rights::Read)?;
        self.subject(place);
        let scope = self.any_access(place)?;
        self.subject(scope);
        self.load(scope);
        self.gap(place)?;
        self.load(scope);
        self.try_end(scope);
        self.gap(place)?;
        self.load(place).map(drop)
    }

    /// An object's field is immutable during each borrow of it, and changes in between.
    pub(super) fn immutable_buffer(&mut self) -> Option<()> {
        // Without borrow scopes nothing would mark the end of the promise.
        self.has_ownership().then_some(())?;
        let class = self.prelude.named.buffer;
        let mut buffer = self.new_value(class);
        self.subject(buffer);
        let field = self.choices.below(2) as u32;
        let regions = self.prelude.region(Region::Field(class, field));
        for _ in 0..2 {
            self.live(buffer).filter(|_| self.pool.held_regions() & regions == 0)?;
            let borrowed =
                self.builder.value(Op::BeginBorrow { lexical: false }, &[self.pool[buffer].value]);
            let memory = Memory::default();
            let held = Memory { hold: Hold::Writes, regions, root: self.pool.next_id(), ..memory };
            let scope = self.add(borrowed, Role::Borrow, buffer.into(), held);
            self.subject(scope);
            let address = self.emit_field_address(borrowed, field, true);
            let place = self.add_root(address, Role::Address, self.pool.with_needs(scope), memory);
            self.subject(place);
            self.load(place);
            self.gap(place)?;
            self.load(place);
            self.try_end(scope);
            self.live(buffer)?;
            if self.choices.chance(30) {
                buffer = self.copy_on_write(buffer, field);
                self.subject(buffer);
            } else {
                let place = self.field(buffer, field);
                self.store(place)?;
            }
        }
        self.try_end(buffer)
    }
}
