//! The `keypath` instruction.

use super::operands::last_name;
use super::{Translator, Value};
use crate::exact::machine::{Accessors, Component, Step};
use crate::exact::stop::{Result, unsupported};
use crate::exact::types::{Environment, HEADER, Ty};
use outlive_ir::syntax::Piece;

type Pieces<'a> = &'a [(bool, Piece)];

/// A component, and the operands that become its indices, with the tuple of their types.
type Pattern<'a> = (Component<'a>, &'a [Value], Ty);

/// The pieces after the keyword `word`.
fn after<'a>(pieces: Pieces<'a>, word: &str) -> Option<Pieces<'a>> {
    let at =
        pieces.iter().position(|(_, piece)| matches!(piece, Piece::Word(own) if **own == *word))?;
    Some(&pieces[at + 1..])
}

fn name_after<'a>(pieces: Pieces<'a>, word: &str) -> Option<&'a str> {
    match after(pieces, word)?.first()? {
        (_, Piece::Symbol(name) | Piece::Member(name)) => Some(name),
        _ => None,
    }
}

impl<'a> Translator<'_, 'a> {
    pub(super) fn key_path(&mut self) -> Result {
        let (class, operands, pieces) =
            (self.first_type()?, self.all_operands()?, &self.instruction.pieces[..]);
        let generics = self
            .instruction
            .iter()
            .find_map(|piece| if let Piece::Generics(it) = piece { Some(it) } else { None });
        // Those of the pattern come after any of an `external` component.
        let written =
            self.instruction.iter().rev().find_map(|piece| {
                if let Piece::Substitutions(it) = piece { Some(it) } else { None }
            });
        let types = self.machine.types.resolve_all(
            written.filter(|_| generics.is_some()).into_iter().flatten(),
            &self.environment,
        )?;
        let environment = match generics {
            Some(generics) => self.machine.types.bind(&self.environment, generics, &types)?,
            None => self.environment.clone(),
        };
        let (types, mut base, mut patterns) = (self.slice(&types), None, Vec::new());
        let Some(parts) = after(pieces, "root") else { return self.malformed("a root") };
        for part in parts.split(|(_, piece)| *piece == Piece::Mark(';')) {
            let written = part.iter().find_map(|(_, piece)| {
                if let Piece::Lowered(_, it) = piece { Some(it) } else { None }
            });
            let Some(written) = written else { return self.malformed("the type of a component") };
            let ty = self.machine.types.resolve(written, &environment)?;
            if let Some(base) = base.replace(ty) {
                let component =
                    Component { step: self.step(part, base, types)?, ty, indices: None };
                patterns.push(self.with_indices(component, part, &operands, &environment)?);
            }
        }
        let (patterns, to) = (self.slice(&patterns), self.define_word(class)?);
        self.emit(move |m| {
            let mut components = Vec::new();
            for &(component, operands, tuple) in patterns {
                let indices = (!operands.is_empty()).then(|| m.new_box(tuple)).transpose()?;
                for (operand, field) in operands.iter().zip(m.types.layout(tuple)?.fields()) {
                    let address = indices.unwrap_or(0) + u64::from(HEADER + field.offset);
                    match operand.is_address {
                        true => m.move_value(m.get(operand.at), address, field.layout)?,
                        false => m.store(operand.span(), address)?,
                    }
                }
                components.push(Component { indices, ..component });
            }
            m.new_key_path(class, components).and_then(|path| m.set(to, path))
        })
    }

    fn step(&mut self, part: Pieces<'a>, base: Ty, types: &'a [Ty]) -> Result<Step<'a>> {
        let Some((_, Piece::Word(kind))) = part.first() else {
            return self.malformed("the kind of a component");
        };
        let member = name_after(part, kind).unwrap_or_default();
        Ok(match &**kind {
            "stored_property" => {
                let is_class = self.machine.types.is_class(base);
                let layout = if is_class {
                    self.machine.types.instance_layout(base)?
                } else {
                    self.layout(base)?
                };
                let field = layout.field(last_name(member))?;
                if is_class { Step::Object(field.offset) } else { Step::Inline(field.offset) }
            }
            "tuple_element" => {
                let fields = self.layout(base)?.fields();
                let Some(field) = member.parse().ok().and_then(|index: usize| fields.get(index))
                else {
                    return self.malformed("that element");
                };
                Step::Inline(field.offset)
            }
            "optional_chain" => Step::Chain,
            "optional_force" => Step::Force,
            "optional_wrap" => Step::Wrap,
            "gettable_property" | "settable_property" => {
                let (Some(identity), Some(getter)) =
                    (name_after(part, "id"), name_after(part, "getter"))
                else {
                    return self.malformed("a getter");
                };
                let setter_type = after(part, "setter").and_then(|it| {
                    if let (_, Piece::Lowered(_, ty)) = it.get(2)? { ty.function() } else { None }
                });
                let mutates = setter_type
                    .is_some_and(|ty| ty.parameters.iter().any(|it| it.ty.has("@inout")));
                let (setter, equals) =
                    (name_after(part, "setter"), name_after(part, "indices_equals"));
                Step::Computed(self.alloc(Accessors {
                    identity,
                    getter,
                    setter,
                    mutates,
                    equals,
                    types,
                }))
            }
            other => return unsupported(format!("a key path with a `{other}`")),
        })
    }

    /// An index is written `%$operand : $Formal : $Lowered`.
    fn with_indices(
        &mut self,
        component: Component<'a>,
        part: Pieces<'a>,
        operands: &[Value],
        environment: &Environment<'a>,
    ) -> Result<Pattern<'a>> {
        let (mut values, mut types) = (Vec::new(), Vec::new());
        for index in part.windows(3) {
            if let [(_, Piece::Word(word)), _, (_, Piece::Lowered(_, ty))] = index
                && let Some(number) = word.strip_prefix("%$")
            {
                let Some(&operand) = number.parse().ok().and_then(|it: usize| operands.get(it))
                else {
                    return self.malformed("its indices");
                };
                values.push(operand);
                types.push(self.machine.types.resolve(ty, environment)?);
            }
        }
        Ok((component, self.slice(&values), self.machine.types.tuple(&types)?))
    }
}
