//! What the names with an `@` stand for, and the functions that the reader makes up.

use super::cursor::{Read, invalid};
use super::outline::FunctionItem;
use crate::{Effects, FuncId, Function, GlobalId, Signature, StandIn, Types, Unsupported};
use cranelift_entity::EntityRef;
use rustc_hash::FxHashMap;

pub(super) struct Symbols<'o, 's> {
    declared: &'o [FunctionItem<'s>],
    pub(super) functions: FxHashMap<&'s str, FuncId>,
    pub(super) globals: FxHashMap<&'s str, Result<GlobalId, Unsupported>>,
    /// They are numbered after the declared functions.
    pub(super) stand_ins: Vec<Function>,
    stand_in_ids: FxHashMap<(String, Signature), FuncId>,
}

impl<'o, 's> Symbols<'o, 's> {
    pub(super) fn new(declared: &'o [FunctionItem<'s>]) -> Read<Symbols<'o, 's>> {
        let mut functions = FxHashMap::default();
        for (index, item) in declared.iter().enumerate() {
            if functions.insert(item.name, FuncId::new(index)).is_some() {
                return invalid(item.line, format!("function `@{}` is declared twice", item.name));
            }
        }
        let (globals, stand_in_ids) = Default::default();
        Ok(Symbols { declared, functions, globals, stand_ins: Vec::new(), stand_in_ids })
    }

    /// A function's name and effects, and what an instance of it stands in for.
    pub(super) fn describe(&self, id: FuncId, arity: usize) -> (&str, Effects, StandIn) {
        match self.declared.get(id.index()) {
            Some(item) => (item.name, item.effects(arity), StandIn::Instance(id)),
            None => {
                let made = &self.stand_ins[id.index() - self.declared.len()];
                (&made.name, made.effects.clone(), made.stand_in.unwrap_or(StandIn::Runtime))
            }
        }
    }

    pub(super) fn stand_in(
        &mut self,
        name: String,
        signature: Signature,
        (effects, kind): (Effects, StandIn),
        types: &Types,
    ) -> FuncId {
        *self.stand_in_ids.entry((name, signature)).or_insert_with_key(|(name, signature)| {
            let function = Function::external(name, signature.clone(), types);
            self.stand_ins.push(Function { effects, stand_in: Some(kind), ..function });
            FuncId::new(self.declared.len() + self.stand_ins.len() - 1)
        })
    }
}
