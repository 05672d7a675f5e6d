//! The driver's code to make up a value of any type, and to print one.

use super::emit::Emitter;
use outlive_ir::{Convention, IntOp, Member, Op, Switch, Type, TypeKind, Types, Value};

/// Below this many objects optionals are `none`, and nothing more is printed.
const DEPTH: i64 = 2;

/// What the driver prints for an error, which it does not look into.
const THROWN: i64 = -1;

pub(super) fn is_error(types: &Types, ty: Type) -> bool {
    types.name(ty) == "any Error"
}

/// Whether the driver can make and print every value that a `ty` leads to.
pub(super) fn is_supported(types: &Types, ty: Type) -> bool {
    let (mut seen, mut work) = (vec![ty.object()], vec![ty.object()]);
    while let Some(ty) = work.pop() {
        let parts: Vec<Type> = match types.kind(ty) {
            TypeKind::Int(_) => Vec::new(),
            _ if is_error(types, ty) => Vec::new(),
            TypeKind::Closure(signature) if !types.is_trivial(ty) && signature.error.is_none() => {
                let borrows =
                    |passed| matches!(passed, Convention::Unowned | Convention::Guaranteed);
                if !signature.params.iter().all(|param| borrows(param.convention)) {
                    return false;
                }
                vec![signature.result]
            }
            TypeKind::Weak(optional) => vec![*optional],
            TypeKind::Class { .. } | TypeKind::Box => {
                types.instance_members(ty).map(|field| field.ty).collect()
            }
            TypeKind::Enum if types.members(ty).is_empty() => return false,
            _ if (types.is_aggregate(ty) || types.is_enum(ty)) && types.is_loadable(ty) => {
                types.members(ty).iter().map(|member| member.ty).collect()
            }
            _ => return false,
        };
        for part in parts {
            if !seen.contains(&part) {
                seen.push(part);
                work.push(part);
            }
        }
    }
    types.is_loadable(ty) && can_be_finished(types, seen)
}

/// Whether each of the `open` types, which lead to no others, has a value that is not endless. A
/// class that always holds another of its kind has none.
fn can_be_finished(types: &Types, mut open: Vec<Type>) -> bool {
    while let Some(position) = open.iter().position(|&ty| {
        let is_finished = |member: &Member| !open.contains(&member.ty);
        match types.kind(ty) {
            TypeKind::Class { .. } | TypeKind::Box => types.instance_members(ty).all(is_finished),
            _ if types.is_enum(ty) => types.members(ty).iter().any(is_finished),
            _ => !types.is_aggregate(ty) || types.members(ty).iter().all(is_finished),
        }
    }) {
        open.swap_remove(position);
    }
    open.is_empty()
}

/// Randomness and the habits of an input, which are variables of the driver.
impl Emitter {
    /// Restarts the random numbers from the input and `salt`. Whatever a pass deletes, what is
    /// left then gets the values that it got before.
    pub(super) fn reseed(&mut self, salt: Value) {
        let (input, state) = (self.variable("input", Type::I64), self.variable("dice", Type::I64));
        let input = self.load(input);
        let spread = self.with_constant(IntOp::Mul, input, 0x2545_f491_4f6c_dd1d);
        let seed = self.value(Op::Int(IntOp::Xor), &[spread, salt]);
        self.store(seed, state);
        self.roll(1);
    }

    /// A number under `bound`, from Knuth's linear congruential generator.
    pub(super) fn roll(&mut self, bound: usize) -> Value {
        let signature = self.signature(&[], Type::I64);
        let next = self.function("outlive_roll".into(), signature, |e, _| {
            let state = e.variable("dice", Type::I64);
            let old = e.load(state);
            let product = e.with_constant(IntOp::Mul, old, 6_364_136_223_846_793_005);
            let new = e.with_constant(IntOp::Add, product, 1_442_695_040_888_963_407);
            e.store(new, state);
            Some(e.with_constant(IntOp::LShr, new, 33))
        });
        let number = self.call(next, &[]);
        self.with_constant(IntOp::URem, number, bound as i64)
    }

    pub(super) fn set_flag(&mut self, name: &str, value: bool) {
        let (variable, value) = (self.variable(name, Type::I64), self.int(value.into()));
        self.store(value, variable);
    }

    pub(super) fn flag(&mut self, name: &str) -> Value {
        let variable = self.variable(name, Type::I64);
        let value = self.load(variable);
        self.with_constant(IntOp::Ne, value, 0)
    }

    /// Holds, without a count, the latest object of this type in the input.
    pub(super) fn latest(&mut self, reference: Type) -> Value {
        let optional = self.module.decls_mut().types.optional(reference);
        self.variable(&format!("latest_{}", reference.index()), optional.expect("it is one scalar"))
    }
}

/// Making values.
impl Emitter {
    /// A value that owns a count of each object in it.
    pub(super) fn make(&mut self, ty: Type) -> Value {
        let depth = self.int(0);
        self.make_at(ty, depth)
    }

    fn make_at(&mut self, ty: Type, depth: Value) -> Value {
        let (name, signature) =
            (format!("outlive_make_{}", ty.index()), self.signature(&[Type::I64], ty));
        let maker = self.function(name, signature, |e, args| Some(e.write_maker(ty, args[0])));
        self.call(maker, &[depth])
    }

    fn write_maker(&mut self, ty: Type, depth: Value) -> Value {
        let types = self.module.types();
        let members = types.members(ty).to_vec();
        match types.kind(ty) {
            _ if is_error(types, ty) => {
                let make = self.primitive_giving("make_error", &[], ty);
                let error = self.call(make, &[]);
                self.show(error, false);
                return error;
            }
            TypeKind::Closure(signature) => {
                let (name, result) = (format!("outlive_closure_{}", ty.index()), signature.result);
                let code = self.function(name, (**signature).clone(), |e, _| Some(e.make(result)));
                let code = self.reference(code);
                return self.typed(Op::ThinToThick, &[code], ty);
            }
            TypeKind::Class { .. } => return self.make_reference(ty, depth),
            // Swift has no optional box, in which the latest one could be kept.
            TypeKind::Box => return self.new_object(ty, depth),
            _ => {}
        }
        if types.is_aggregate(ty) {
            let parts: Vec<Value> =
                members.iter().map(|part| self.make_at(part.ty, depth)).collect();
            return self.typed(Op::Aggregate, &parts, ty);
        }
        if types.is_enum(ty) {
            return self.make_enum(ty, &members, depth);
        }
        match self.roll(8) {
            number if ty == Type::I64 => number,
            number => self.typed(Op::Int(IntOp::Trunc), &[number], ty),
        }
    }

    fn make_enum(&mut self, ty: Type, cases: &[Member], depth: Value) -> Value {
        let plain = cases.iter().position(|case| self.module.types().is_trivial(case.ty));
        let is_deep = self.with_constant(IntOp::Sge, depth, DEPTH);
        let index = self.either(is_deep, Some(Type::I64), |e, is_deep| match plain {
            Some(plain) if is_deep => Some(e.int(plain as i64)),
            _ => {
                // One more face for the last case, which is `some` in an optional.
                Some(e.roll(cases.len() + 1))
            }
        });
        let branch = |e: &mut Emitter, blocks: &[_]| {
            let listed = (0..blocks.len() - 1).map(|case| e.int(case as i64));
            (Op::SwitchValue(blocks.into()), index.into_iter().chain(listed).collect())
        };
        let value = self.choose((cases.len(), Some(ty)), branch, |e, index| {
            let payload = cases[index].has_payload.then(|| e.make_at(cases[index].ty, depth));
            Some(e.typed(Op::Enum(index as u32), payload.as_slice(), ty))
        });
        value.expect("the choice has a result")
    }

    /// While the flag `share` is set, only the first object of each type is new.
    fn make_reference(&mut self, ty: Type, depth: Value) -> Value {
        let latest = self.latest(ty);
        let (known, share) = (self.load(latest), self.flag("share"));
        let (no, yes) = (self.int(0), self.int(1));
        let exists = self.value(Op::SelectEnum([0, 1].into()), &[known, no, yes]);
        let exists = self.typed(Op::Int(IntOp::Trunc), &[exists], Type::I1);
        let reuse = self.value(Op::Int(IntOp::And), &[exists, share]);
        let value = self.either(reuse, Some(ty), |e, reuse| {
            if reuse {
                let object = e.value(Op::EnumData(1), &[known]);
                e.retain(object);
                return Some(object);
            }
            let object = e.new_object(ty, depth);
            let some = e.typed(Op::Enum(1), &[object], e.ty(known));
            e.store(some, latest);
            Some(object)
        });
        value.expect("the choice has a result")
    }

    fn new_object(&mut self, ty: Type, depth: Value) -> Value {
        let is_box = *self.module.types().kind(ty) == TypeKind::Box;
        let object = self.typed(if is_box { Op::AllocBox } else { Op::AllocRef }, &[], ty);
        let deeper = self.with_constant(IntOp::Add, depth, 1);
        for (address, _) in self.fields(object) {
            let field = self.ty(address).object();
            let TypeKind::Weak(optional) = *self.module.types().kind(field) else {
                let value = self.make_at(field, deeper);
                self.store(value, address);
                continue;
            };
            // Only while the input is being made is the latest object certainly alive.
            let preparing = self.flag("preparing");
            let target = self.either(preparing, Some(optional), |e, preparing| {
                if !preparing {
                    return Some(e.typed(Op::Enum(0), &[], optional));
                }
                let latest = e.latest(e.module.types().members(optional)[1].ty);
                Some(e.load(latest))
            });
            self.inst(
                Op::StoreWeak { init: true },
                &Vec::from_iter(target.into_iter().chain([address])),
            );
        }
        object
    }

    /// The address of each field of an object or box, and whether it is a `let`.
    pub(super) fn fields(&mut self, object: Value) -> Vec<(Value, bool)> {
        let ty = self.ty(object);
        if *self.module.types().kind(ty) == TypeKind::Box {
            return vec![(self.value(Op::ProjectBox, &[object]), false)];
        }
        let mut fields = Vec::new();
        for class in self.module.types().lineage(ty).collect::<Vec<_>>() {
            let base = if class == ty { object } else { self.typed(Op::Upcast, &[object], class) };
            for (field, member) in (0..).zip(self.module.types().members(class).to_vec()) {
                let address = self.value(Op::RefElementAddr { field, immutable: false }, &[base]);
                fields.push((address, member.is_let));
            }
        }
        fields
    }
}

/// Printing values.
impl Emitter {
    /// Prints the scalars of `value`; with `deep`, also those of the nearest objects.
    pub(super) fn show(&mut self, value: Value, deep: bool) {
        let depth = self.int(if deep { 0 } else { DEPTH });
        self.show_at(value, depth);
    }

    fn show_at(&mut self, value: Value, depth: Value) {
        let ty = self.ty(value);
        let signature = self.signature(&[ty, Type::I64], Type::UNIT);
        let printer =
            self.function(format!("outlive_show_{}", ty.index()), signature, |e, args| {
                e.write_printer(args[0], args[1]);
                None
            });
        self.call(printer, &[value, depth]);
    }

    fn show_integer(&mut self, integer: Value) {
        let print = self.primitive("integer", &[Type::I64]);
        self.call(print, &[integer]);
    }

    fn write_printer(&mut self, value: Value, depth: Value) {
        let (types, ty) = (self.module.types(), self.ty(value));
        let members = types.members(ty).to_vec();
        if is_error(types, ty) {
            let thrown = self.int(THROWN);
            self.show_integer(thrown);
        } else if matches!(types.kind(ty), TypeKind::Closure(_)) {
            self.retain(value);
            self.release(value);
        } else if types.is_reference(ty) {
            self.show_object(value, depth);
        } else if types.is_aggregate(ty) {
            for index in 0..members.len() as u32 {
                let part = self.value(Op::Extract(index), &[value]);
                self.show_at(part, depth);
            }
        } else if types.is_enum(ty) {
            let branch = |_: &mut Emitter, blocks: &[_]| {
                let switch = Switch::new((0..).zip(blocks.iter().copied()), None);
                (Op::SwitchEnum(Box::new(switch)), vec![value])
            };
            self.choose((members.len(), None), branch, |e, index| {
                let tag = e.int(index as i64);
                e.show_integer(tag);
                if members[index].has_payload {
                    let payload = e.value(Op::EnumData(index as u32), &[value]);
                    e.show_at(payload, depth);
                }
                None
            });
        } else if ty == Type::I64 {
            self.show_integer(value);
        } else {
            let wide = self.typed(Op::Int(IntOp::ZExt), &[value], Type::I64);
            self.show_integer(wide);
        }
    }

    fn show_object(&mut self, object: Value, depth: Value) {
        let any = self.module.decls_mut().types.class("OutliveAny", None);
        let (print, erased) =
            (self.primitive("object", &[any]), self.typed(Op::RefCast, &[object], any));
        // The retain finds a dead object, and puts the count into the interpreter's trace.
        self.retain(object);
        self.call(print, &[erased]);
        self.release(object);
        let is_near = self.with_constant(IntOp::Slt, depth, DEPTH);
        self.when(is_near, |e| {
            let deeper = e.with_constant(IntOp::Add, depth, 1);
            for (address, _) in e.fields(object) {
                if e.module.types().is_loadable(e.ty(address)) {
                    let field = e.load(address);
                    e.show_at(field, deeper);
                }
            }
        });
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_class_that_always_holds_another_of_its_kind_cannot_be_made() {
        for (next, expected) in [("C", false), ("S", false), ("Optional<C>", true), ("D", true)] {
            let text = format!(
                "final class C {{ var next: {next} }}\nstruct S {{ var c: C }}\nfinal class D {{}}
                 sil @test : $@convention(thin) (@guaranteed C) -> ()"
            );
            let module = outlive_ir::text::parse(&text).unwrap();
            let types = module.types();
            assert_eq!(is_supported(types, types.find("C").unwrap()), expected, "{next}");
        }
    }
}
