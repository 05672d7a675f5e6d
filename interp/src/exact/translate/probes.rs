//! The commands that only open runs have. They let the outside world make up memory before it is
//! read, and tell the oracle what ran, what holds objects, and where the deinit barriers are.

use super::builtins::stem;
use super::facts::{Facts, Fate, Holding, convention};
use super::{Translator, Value};
use crate::exact::machine::Machine;
use crate::exact::open::Hold;
use crate::exact::stop::Result;
use crate::exact::types::{Convention, Kind, Owner};
use outlive_ir::syntax::{Instruction, ValueId};

/// The instructions that read what their first address operand leads to.
const READING: &[&str] = &[
    "load",
    "load_borrow",
    "load_weak",
    "load_unowned",
    "copy_addr",
    "explicit_copy_addr",
    "destroy_addr",
    "retain_value_addr",
    "release_value_addr",
    "is_unique",
    "switch_enum_addr",
    "select_enum_addr",
    "unchecked_take_enum_data_addr",
    "open_existential_addr",
    "value_metatype",
    "existential_metatype",
    "checked_cast_addr_br",
    "unconditional_checked_cast_addr",
    "unchecked_ref_cast_addr",
];

/// Those of them that Swift does not count as accesses, and so as deinit barriers.
const NO_ACCESS: &[&str] = &[
    "destroy_addr",
    "is_unique",
    "value_metatype",
    "existential_metatype",
    "unconditional_checked_cast_addr",
    "unchecked_ref_cast_addr",
];

/// Those that destroy what is there in raw SIL, if anything is.
const TOLERANT: &[&str] =
    &["assign", "copy_addr", "destroy_addr", "destroy_value", "tuple_addr_constructor"];

fn is_tolerant(facts: &Facts, mnemonic: &str) -> bool {
    (facts.is_raw || facts.is_unresolved) && TOLERANT.contains(&mnemonic)
        || facts.is_unresolved && mnemonic == "store"
}

fn is_call(instruction: &Instruction) -> bool {
    matches!(&*instruction.mnemonic, "apply" | "try_apply" | "begin_apply")
}

impl<'a> Translator<'_, 'a> {
    fn facts(&mut self) -> &'a Facts<'a> {
        let (routine, arena) = (self.routine, self.machine.arena);
        // The library is built without lexical lifetimes.
        let function = routine.function.filter(|_| self.environment.is_own);
        let new = || &*arena.alloc(Facts::new(routine.body, function, arena));
        self.machine.instances.facts.entry(routine.body).or_insert_with(new)
    }

    pub(super) fn probe_before(&mut self) -> Result {
        let (instruction, facts, (block, index)) = (self.instruction, self.facts(), self.position);
        if index == 0 && self.routine.is_own {
            let body = self.routine.body;
            self.emit(move |m| m.cover_block(body, block))?;
        }
        if (block, index) == (0, 0) {
            for parameter in &self.routine.body.blocks[0].parameters {
                self.begin_hold(parameter.value)?;
            }
        }
        self.probe_memory(facts)?;
        match &*instruction.mnemonic {
            "fix_lifetime" => {
                let value = self.operand()?;
                self.with_references(value, |m, objects| m.fix_lifetimes(objects))?;
            }
            "return" | "throw" | "throw_addr" | "unwind" if self.routine.is_own => {
                self.emit(Machine::observe_exit)?
            }
            "end_access" | "end_borrow" if self.environment.is_own => {
                let scope = instruction.operands().next();
                scope.into_iter().try_for_each(|scope| self.emit(move |m| m.unlock(scope)))?
            }
            "dealloc_stack" if self.environment.is_own => self.probe_dealloc(facts)?,
            "begin_access" if instruction.has("unknown") => {
                self.emit(|m| m.observe_unchecked_access())?
            }
            mnemonic if is_tolerant(facts, mnemonic) => self.tolerate(true)?,
            _ => {}
        }
        if facts.has_holders {
            self.probe_holders(facts)?;
        }
        if let Some(base) = self.dependence(facts).filter(|_| *instruction.mnemonic == *"apply") {
            self.with_references(base, |m, objects| m.begin_hold(Hold::Dependence, objects))?;
        }
        Ok(())
    }

    pub(super) fn probe_after(&mut self) -> Result {
        let (instruction, facts) = (self.instruction, self.facts());
        let mnemonic = &*instruction.mnemonic;
        if is_tolerant(facts, mnemonic) {
            self.tolerate(false)?;
        }
        if (mnemonic == "load_borrow" || mnemonic == "begin_access" && instruction.has("static"))
            && self.environment.is_own
            && let Some(&scope) = instruction.results.first()
        {
            let (address, modifies) = (self.operand()?, instruction.has("modify"));
            self.emit(move |m| m.lock(scope, m.get(address.at), modifies))?;
        }
        if instruction.has("lexical") {
            instruction.results.iter().try_for_each(|&result| self.begin_hold(result))?;
        }
        if mnemonic == "apply" && self.dependence(facts).is_some() {
            self.emit(|m| m.end_hold(Hold::Dependence))?;
        }
        // What lies between the fields must not show in memory that is compared as bytes.
        if matches!(mnemonic, "store" | "assign")
            && let Some(address) = instruction.operands().nth(1).and_then(|it| self.lookup(it).ok())
        {
            let layout = self.layout(address.ty)?;
            if layout.has_padding() {
                self.emit(move |m| m.clear_padding(m.get(address.at), layout))?;
            }
        }
        Ok(())
    }

    fn probe_dealloc(&mut self, facts: &Facts<'a>) -> Result {
        let Some(id) = self.instruction.operands().next() else { return Ok(()) };
        let Some(slot) = self.lookup(id).ok().filter(|it| it.is_address) else { return Ok(()) };
        let layout = self.layout(slot.ty)?;
        if matches!(layout.owners, [(0, Owner::Deinit(ty))] if *ty == slot.ty)
            && facts.is_used_whole(id)
        {
            self.emit(move |m| m.require_empty(m.get(slot.at), layout))?;
        }
        Ok(())
    }

    fn tolerate(&mut self, tolerates: bool) -> Result {
        self.emit(move |m| {
            m.tolerates_unset = tolerates;
            Ok(())
        })
    }

    /// The base that some operand of the instruction depends on.
    fn dependence(&mut self, facts: &Facts<'a>) -> Option<Value> {
        let base = self.instruction.operands().find_map(|operand| facts.base(operand))?;
        self.lookup(base).ok().filter(|it| !it.is_address && self.environment.is_own)
    }

    fn probe_memory(&mut self, facts: &Facts<'a>) -> Result {
        let (instruction, mut addresses) = (self.instruction, Vec::new());
        let mnemonic = &*instruction.mnemonic;
        if mnemonic == "builtin" {
            return self.probe_builtin();
        }
        let reads = READING.contains(&mnemonic);
        if !reads && !matches!(mnemonic, "store" | "assign") {
            return Ok(());
        }
        for id in instruction.operands() {
            addresses.extend(self.lookup(id).ok().filter(|it| it.is_address).map(|it| (id, it)));
        }
        // In raw SIL an assignment may be an initialization.
        let needs_old = self.overwrites() && (!facts.is_raw || instruction.has("reassign"));
        for (index, &(id, address)) in addresses.iter().enumerate() {
            let is_read = reads && index == 0;
            let releases_old = !is_read && needs_old && !self.layout(address.ty)?.owners.is_empty();
            if is_read || releases_old {
                // Only the type of the whole tells, say, what the storage of an array holds.
                let whole = self.lookup(facts.whole(id))?;
                self.emit(move |m| m.materialize(m.get(whole.at), whole.ty))?;
            }
            if self.environment.is_own && facts.is_shared(id) && !NO_ACCESS.contains(&mnemonic) {
                let base = self.dependence(facts);
                if let Some(base) = base {
                    self.with_references(base, |m, objects| {
                        m.begin_hold(Hold::Dependence, objects)
                    })?;
                }
                if releases_old {
                    self.emit(move |m| m.observe_access(m.get(address.at), true))?;
                }
                self.emit(move |m| m.observe_access(m.get(address.at), is_read))?;
                if base.is_some() {
                    self.emit(|m| m.end_hold(Hold::Dependence))?;
                }
            }
        }
        Ok(())
    }

    fn probe_builtin(&mut self) -> Result {
        let name = stem(self.string()?);
        let is_copy = matches!(name, "int_memcpy" | "int_memmove");
        if !is_copy && !name.contains("Array") {
            return Ok(());
        }
        let (operands, element) = (self.all_operands()?, self.substitutions()?.first().copied());
        let (arrays, count) = match (&operands[..], element) {
            (&[_, from, len, _], _) if is_copy => ([Some(from), None], len),
            (&[_, array, count], Some(_)) => ([Some(array), None], count),
            (&[_, to, from, count], Some(_)) => {
                ([Some(from), Some(to).filter(|_| name.starts_with("assign"))], count)
            }
            _ => return Ok(()),
        };
        let element = match element {
            Some(element) => element,
            None => self.machine.types.intern(Kind::Int(8))?,
        };
        arrays.into_iter().flatten().try_for_each(|array| {
            self.emit(move |m| m.materialize_array(m.get(array.at), element, m.get(count.at)))
        })
    }

    fn probe_holders(&mut self, facts: &Facts<'a>) -> Result {
        let instruction = self.instruction;
        if matches!(&*instruction.mnemonic, "return" | "throw" | "throw_addr" | "unwind" | "yield")
        {
            return self.emit(|m| m.end_holds_of_frame());
        }
        if is_call(instruction) || matches!(&*instruction.mnemonic, "end_apply" | "abort_apply") {
            self.emit(|m| m.end_hold(Hold::Lent))?;
        }
        if *instruction.mnemonic == *"begin_access"
            && instruction.has("modify")
            && let Some(&scope) = instruction.results.first()
        {
            let address = self.operand()?;
            self.emit(move |m| {
                m.begin_variable(Hold::Modified(scope), m.get(address.at), address.ty)
            })?;
        }
        for (position, id) in instruction.operands().enumerate() {
            if *instruction.mnemonic == *"end_access" {
                self.emit(move |m| m.end_hold(Hold::Modified(id)))?;
            }
            match facts.fate(instruction, position, id) {
                Fate::Stays => {}
                Fate::Ends => self.emit(move |m| m.end_hold(Hold::Value(id)))?,
                Fate::Moves(heirs) => {
                    let heirs = self.slice(&heirs);
                    self.emit(move |m| m.move_hold(id, heirs))?;
                }
            }
            let given = is_call(instruction).then(|| convention(instruction, position)).flatten();
            if matches!(given, Some(Convention::Owned | Convention::In)) {
                let value = self.lookup(id)?;
                self.with_references(value, |m, objects| m.begin_hold(Hold::Lent, objects))?;
            } else if given == Some(Convention::Inout) {
                let value = self.lookup(id)?;
                self.emit(move |m| m.begin_variable(Hold::Lent, m.get(value.at), value.ty))?;
            }
        }
        Ok(())
    }

    fn begin_hold(&mut self, id: ValueId) -> Result {
        let holding = self.facts().holding(id);
        if holding == Holding::No {
            return Ok(());
        }
        let value = self.lookup(id)?;
        match holding {
            _ if !self.machine.types.is_lexical(value.ty)? => Ok(()),
            Holding::Variable => {
                self.emit(move |m| m.begin_variable(Hold::Value(id), m.get(value.at), value.ty))
            }
            _ => self
                .with_references(value, move |m, objects| m.begin_hold(Hold::Value(id), objects)),
        }
    }

    /// Emits `act` on the objects that `value` refers to, or the value at that address.
    fn with_references(
        &mut self,
        value: Value,
        act: impl Fn(&mut Machine<'a>, Vec<u64>) -> Result + Copy + 'a,
    ) -> Result {
        let layout = self.layout(value.ty)?;
        if layout.owners.is_empty() {
            return Ok(());
        }
        self.emit(move |m| {
            if !m.world.notes_holders() {
                return Ok(());
            }
            let mut objects = Vec::new();
            if value.is_address {
                m.list_references_at(m.get(value.at), layout, &mut objects)?;
            } else {
                let bytes = m.bytes(value.span()).to_vec();
                // A base may be gone by the time that a trivial value which depends on it is used.
                _ = m.list_references(&bytes, layout, &mut objects);
            }
            act(m, objects)
        })
    }
}
