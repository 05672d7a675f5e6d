//! Edits to type declarations. Layout depends on them, so the whole type table is built anew.

use super::erase::{insert_before, release_before};
use outlive_ir::{
    Body, Decls, Inst, Module, Op, Param, Signature, Switch, Type, TypeKind, Types, Value,
};
use outlive_targets::Conventions;
use rustc_hash::{FxHashMap, FxHashSet};
use std::sync::Arc;

/// A class in the IR, but one whose shape the compiler fixes.
const ERROR: &str = "any Error";

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum TypeEdit {
    /// Removes this many members, starting at this index.
    DropMembers(Type, u32, u32),
    /// Puts a member's type in the place of the struct, tuple or enum around it.
    Unwrap(Type, u32),
    /// Puts the second type in the place of the first.
    Substitute(Type, Type),
}

/// The types that the module's functions mention, directly or not, in the order of their numbers.
pub(super) fn used_types(module: &Module) -> Vec<Type> {
    let types = module.types();
    let of_signature = |signature: &Signature| {
        signature
            .params
            .iter()
            .map(|param| param.ty)
            .chain([signature.result])
            .chain(signature.error)
            .collect::<Vec<_>>()
    };
    let mut work: Vec<Type> =
        module.functions.values().flat_map(|f| of_signature(&f.signature)).collect();
    for (_, body) in module.bodies() {
        work.extend(live_values(body).into_iter().map(|value| body.ty(value)));
    }
    let mut found = FxHashSet::default();
    while let Some(ty) = work.pop() {
        if found.insert(ty.object()) {
            work.extend(types.members(ty).iter().map(|member| member.ty));
            match types.kind(ty) {
                TypeKind::Weak(inner) | TypeKind::Unowned(inner) | TypeKind::Metatype(inner) => {
                    work.push(*inner)
                }
                TypeKind::Class { superclass } => work.extend(superclass),
                TypeKind::Function(signature) | TypeKind::Closure(signature) => {
                    work.extend(of_signature(signature))
                }
                _ => {}
            }
        }
    }
    let mut found: Vec<Type> = found.into_iter().collect();
    found.sort_unstable();
    found
}

fn live_values(body: &Body) -> Vec<Value> {
    let params = body.blocks().iter().flat_map(|&block| body.params(block).iter().copied());
    let operands = body.all_insts().flat_map(|inst| body[inst].args.iter().copied());
    let undefs = operands.filter(|value| body.undefs().contains(value));
    params.chain(body.all_insts().flat_map(|inst| body[inst].results())).chain(undefs).collect()
}

pub(super) fn edits(module: &Module) -> Vec<TypeEdit> {
    if !Conventions::of(module).declares_types {
        return Vec::new();
    }
    let (types, mut used) = (module.types(), used_types(module));
    used.retain(|&ty| types.name(ty) != ERROR);
    let first_class =
        used.iter().copied().find(|&ty| matches!(types.kind(ty), TypeKind::Class { .. }));
    let mut edits = Vec::new();
    for &ty in used.iter().rev() {
        let count = types.members(ty).len() as u32;
        if types.is_aggregate(ty) || types.is_enum(ty) {
            edits.extend((0..count.min(4)).map(|index| TypeEdit::Unwrap(ty, index)));
        }
        if !types.is_trivial(ty) && types.is_loadable(ty) {
            edits.extend(
                first_class
                    .filter(|&class| class != ty)
                    .map(|class| TypeEdit::Substitute(ty, class)),
            );
        }
        // A tuple of one is no tuple, and an enum of none has no values.
        let least = match types.kind(ty) {
            TypeKind::Class { .. } => 0,
            TypeKind::Struct | TypeKind::Enum => 1,
            TypeKind::Tuple => 2,
            _ => continue,
        };
        let spare = count.saturating_sub(least);
        let tails = [spare, spare / 2].into_iter().filter(|&length| length > 1);
        edits.extend(tails.map(|length| TypeEdit::DropMembers(ty, count - length, length)));
        edits.extend(
            (0..count).rev().filter(|_| spare > 0).map(|index| TypeEdit::DropMembers(ty, index, 1)),
        );
    }
    edits
}

pub(super) fn apply(module: &Module, edit: TypeEdit) -> Option<Module> {
    let old = module.types();
    let mut table =
        Table { old, new: Types::default(), edit, map: FxHashMap::default(), unfilled: Vec::new() };
    let mut edited = module.clone();
    let mut decls = Decls::default();
    let mut globals = FxHashMap::default();
    for id in module.functions.keys() {
        let function = edited.function_mut(id);
        function.signature = table.signature(&function.signature)?;
        let Some(body) = function.body_mut() else { continue };
        for inst in body.all_insts().collect::<Vec<_>>() {
            adapt(old, body, inst, edit)?;
            if let Op::GlobalAddr(global) = &mut body[inst].op {
                let mut declaration = module.decls.globals[*global].clone();
                declaration.ty = table.ty(declaration.ty)?;
                *global =
                    *globals.entry(*global).or_insert_with(|| decls.globals.push(declaration));
            }
        }
        let live: FxHashSet<Value> = live_values(body).into_iter().collect();
        for value in (0..body.value_slots() as u32).map(Value::from_u32) {
            let ty = if live.contains(&value) { table.ty(body.ty(value))? } else { Type::UNIT };
            body.set_type(value, ty);
        }
    }
    decls.types = table.finish()?;
    edited.decls = Arc::new(decls);
    Some(edited)
}

/// Brings one instruction in line with the edit. None if it needs what the edit removes.
fn adapt(types: &Types, body: &mut Body, inst: Inst, edit: TypeEdit) -> Option<()> {
    let data = body[inst].clone();
    let subject = match data.op {
        Op::Aggregate | Op::Enum(_) => body.result(inst),
        _ => data.args.first().copied(),
    };
    let subject = subject.map(|value| body.ty(value).object());
    match edit {
        TypeEdit::Unwrap(ty, index) if subject == Some(ty) => {
            let (whole, part) = match data.op {
                Op::Aggregate => (body.result(inst)?, data.args[index as usize]),
                Op::Enum(case) if case == index => (body.result(inst)?, *data.args.first()?),
                Op::Destructure => (data.results().get(index as usize)?, data.args[0]),
                Op::Extract(member) | Op::ElementAddr(member) | Op::EnumData(member)
                    if member == index =>
                {
                    (body.result(inst)?, data.args[0])
                }
                Op::Enum(_) | Op::Extract(_) | Op::ElementAddr(_) | Op::EnumData(_) => return None,
                Op::SwitchEnum(_) | Op::SelectEnum(_) => return None,
                _ => return Some(()),
            };
            for &other in data
                .args
                .iter()
                .filter(|&&other| other != part && body.has_ownership)
                .collect::<Vec<_>>()
            {
                release_before(types, body, inst, other);
            }
            body.replace_uses(whole, part);
            body.remove(inst);
        }
        TypeEdit::DropMembers(ty, first, count) if subject == Some(ty) => {
            let dropped = first as usize..(first + count) as usize;
            let renumber = |index: u32| match index {
                _ if index < first => Some(index),
                _ => index.checked_sub(count).filter(|&index| index >= first),
            };
            match &mut body[inst].op {
                Op::Extract(index)
                | Op::ElementAddr(index)
                | Op::Enum(index)
                | Op::EnumData(index) => {
                    *index = renumber(*index)?;
                }
                Op::RefElementAddr { field, .. } => *field = renumber(*field)?,
                Op::SelectEnum(cases) => {
                    *cases = cases.iter().map(|&case| renumber(case)).collect::<Option<_>>()?
                }
                Op::SwitchEnum(switch) => {
                    let cases = switch.cases().map(|(case, block)| Some((renumber(case)?, block)));
                    **switch = Switch::new(cases.collect::<Option<Vec<_>>>()?, switch.default());
                }
                Op::Aggregate => {
                    body[inst].args.drain(dropped.clone());
                    for &member in
                        data.args[dropped].iter().filter(|_| body.has_ownership).collect::<Vec<_>>()
                    {
                        release_before(types, body, inst, member);
                    }
                }
                Op::Destructure => {
                    let mut kept: Vec<Value> = data.results().collect();
                    kept.drain(dropped);
                    let kept_types: Vec<Type> = kept.iter().map(|&value| body.ty(value)).collect();
                    let narrower =
                        insert_before(body, inst, Op::Destructure, &data.args, &kept_types);
                    kept.into_iter()
                        .zip(body[narrower].results())
                        .for_each(|(old, new)| body.replace_uses(old, new));
                    body.remove(inst);
                }
                _ => {}
            }
        }
        _ => {}
    }
    Some(())
}

/// The new type table, filled on demand.
struct Table<'a> {
    old: &'a Types,
    new: Types,
    edit: TypeEdit,
    map: FxHashMap<Type, Type>,
    /// Classes whose fields are still to be set, each after its superclass.
    unfilled: Vec<Type>,
}

impl Table<'_> {
    fn ty(&mut self, ty: Type) -> Option<Type> {
        let object = match self.map.get(&ty.object()) {
            Some(&known) => known,
            None => self.translate(ty.object())?,
        };
        self.map.insert(ty.object(), object);
        Some(if ty.is_address() { object.address() } else { object })
    }

    fn translate(&mut self, ty: Type) -> Option<Type> {
        let (old, name) = (self.old, self.old.name(ty));
        match self.edit {
            TypeEdit::Unwrap(wrapper, index) if wrapper == ty => {
                return self.ty(old.members(ty).get(index as usize).filter(|m| m.has_payload)?.ty);
            }
            TypeEdit::Substitute(from, to)
                if from == ty && !old.lineage(to).any(|class| class == from) =>
            {
                return self.ty(to);
            }
            _ => {}
        }
        Some(match old.kind(ty) {
            TypeKind::Int(bits) => self.new.find(name).unwrap_or_else(|| self.new.int(*bits)),
            TypeKind::RawPointer => Type::RAW_POINTER,
            TypeKind::Tuple => {
                let elements: Vec<Type> =
                    self.members(ty)?.iter().map(|member| member.ty).collect();
                self.new.tuple(&elements).ok()?
            }
            TypeKind::Struct => {
                self.members(ty).and_then(|fields| self.new.structure(name, fields).ok())?
            }
            TypeKind::Enum => {
                self.members(ty).and_then(|cases| self.new.enumeration(name, cases).ok())?
            }
            TypeKind::Optional(inner) => {
                self.ty(*inner).and_then(|inner| self.new.optional(inner).ok())?
            }
            TypeKind::Box => {
                self.ty(old.members(ty)[0].ty).map(|content| self.new.boxed(content))?
            }
            TypeKind::Metatype(instance) => {
                self.ty(*instance).map(|instance| self.new.metatype(instance))?
            }
            TypeKind::Function(signature) => {
                self.signature(signature).map(|s| self.new.function(s))?
            }
            TypeKind::Closure(signature) => {
                self.signature(signature).map(|s| self.new.closure(s))?
            }
            TypeKind::Unowned(class) => self.ty(*class).map(|class| self.new.unowned(class))?,
            TypeKind::Class { .. } if name == ERROR => self.new.error(),
            TypeKind::Weak(optional) => {
                let optional =
                    self.ty(*optional).filter(|&ty| self.new.is_nullable_reference(ty))?;
                self.new.weak(optional)
            }
            TypeKind::Class { superclass } => {
                let superclass = match superclass {
                    Some(parent) => Some(self.ty(*parent)?),
                    None => None,
                };
                self.unfilled.push(ty);
                self.new.class(name, superclass)
            }
            _ => return None,
        })
    }

    fn members(&mut self, ty: Type) -> Option<Vec<outlive_ir::Member>> {
        let mut members = self.old.members(ty).to_vec();
        if let TypeEdit::DropMembers(owner, first, count) = self.edit
            && owner == ty
        {
            members.drain(first as usize..(first + count) as usize);
        }
        for member in &mut members {
            member.ty = self.ty(member.ty)?;
        }
        Some(members)
    }

    fn signature(&mut self, old: &Signature) -> Option<Signature> {
        let mut new = old.clone();
        for param in &mut new.params {
            *param = Param::new(param.convention, self.ty(param.ty.object())?);
        }
        new.result = self.ty(old.result)?;
        if let Some(error) = old.error {
            new.error = Some(self.ty(error)?);
        }
        Some(new)
    }

    fn finish(mut self) -> Option<Types> {
        let mut next = 0;
        while let Some(&class) = self.unfilled.get(next) {
            next += 1;
            let fields = self.members(class)?;
            self.new.define_fields(self.map[&class], fields).ok()?;
        }
        Some(self.new)
    }
}
