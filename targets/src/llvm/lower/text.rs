//! The text of one function, with the names of its values and blocks.

use super::filled;
use super::symbols::Symbols;
use super::{Lowered, Spelling, Unlowerable, spell};
use cranelift_entity::SecondaryMap;
use outlive_ir::{Block, Body, Op, Type, Types, Value, ValueDef};

/// Appends [`Piece`]s to a [`Text`]. It is several times faster than `write!`.
macro_rules! put {
    ($text:expr, $($piece:expr),+ $(,)?) => {{
        $(let piece = $piece; Piece::put(piece, &mut $text)?;)+
    }};
}
pub(super) use put;

pub(super) struct Text<'a> {
    written: String,
    types: &'a Types,
    body: &'a Body,
    symbols: &'a Symbols,
    /// The values that are other names for an earlier one.
    aliases: SecondaryMap<Value, Option<Value>>,
    /// Values and blocks are numbered as they are defined, so that equal programs read the same.
    values: SecondaryMap<Value, Option<u32>>,
    blocks: SecondaryMap<Block, Option<u32>>,
    next_value: u32,
    next_block: u32,
    /// Where the numbers of those that were used before their definition are left out.
    gaps: Vec<(usize, Forward)>,
}

enum Forward {
    Value(Value),
    Block(Block),
}

/// A part of an instruction. A value is written as an operand, and a block as a reference to it.
pub(super) trait Piece {
    fn put(self, text: &mut Text) -> Lowered;
}

/// An operand with its type in front.
#[derive(Clone, Copy)]
pub(super) struct Typed(pub Value);

/// What goes before the item at this position of a list.
pub(super) struct Separator(pub usize);

/// The start of the line that defines a value.
pub(super) struct Defining(pub Value);

/// The operand that an instruction tests.
#[derive(Clone, Copy)]
pub(super) enum Condition {
    Value(Value),
    /// One that has no value in our IR, by its number.
    Temporary(u32),
}

impl<'a> Text<'a> {
    pub(super) fn new(types: &'a Types, body: &'a Body, symbols: &'a Symbols) -> Text<'a> {
        /// A little more than generated programs need.
        const BYTES_PER_INSTRUCTION: usize = 40;
        Text {
            written: String::with_capacity(BYTES_PER_INSTRUCTION * body.inst_slots()),
            types,
            body,
            symbols,
            aliases: filled(body.value_slots()),
            values: filled(body.value_slots()),
            blocks: filled(body.block_slots()),
            next_value: 0,
            next_block: 0,
            gaps: Vec::with_capacity(2 * body.block_slots()),
        }
    }

    /// Appends the function to `code`.
    pub(super) fn finish(self, code: &mut String) -> Lowered {
        code.reserve(self.written.len() + 4 * self.gaps.len());
        let mut start = 0;
        for (at, forward) in self.gaps {
            let number = match forward {
                Forward::Value(value) => self.values[value],
                Forward::Block(block) => self.blocks[block],
            };
            *code += &self.written[std::mem::replace(&mut start, at)..at];
            let undefined = || Unlowerable("a use without a definition".into());
            push_number(code, number.ok_or_else(undefined)?.into());
        }
        *code += &self.written[start..];
        Ok(())
    }

    pub(super) fn alias(&mut self, value: Value, original: Value) {
        self.aliases[value] = Some(self.resolve(original));
    }

    fn resolve(&self, mut value: Value) -> Value {
        while let Some(original) = self.aliases[value] {
            value = original;
        }
        value
    }

    #[inline]
    pub(super) fn ty(&self, value: Value) -> Lowered<Spelling> {
        spell(self.types, self.body.ty(value))
    }

    #[inline]
    pub(super) fn define(&mut self, value: Value) {
        self.values[value] = Some(self.temporary());
    }

    pub(super) fn temporary(&mut self) -> u32 {
        self.next_value += 1;
        self.next_value - 1
    }

    /// Writes the line that starts a block.
    pub(super) fn label(&mut self, block: Block) {
        let is_first = self.next_block == 0;
        self.next_block += 1;
        let number = if self.symbols.is_batched { self.temporary() } else { self.next_block - 1 };
        self.blocks[block] = Some(number);
        // `opt` prints no label for an entry block without a name.
        if !(is_first && self.symbols.is_batched) {
            self.stem("bb");
            push_number(&mut self.written, number.into());
            self.written += ":\n";
        }
    }

    /// Names are for people. Bare numbers save `opt` a tenth of its time.
    #[inline]
    fn stem(&mut self, stem: &str) {
        if !self.symbols.is_batched {
            self.written += stem;
        }
    }

    #[inline]
    fn local(&mut self, stem: &str, number: Option<u32>, forward: Forward) {
        self.written.push('%');
        self.stem(stem);
        match number {
            Some(number) => push_number(&mut self.written, number.into()),
            None => self.gaps.push((self.written.len(), forward)),
        }
    }
}

#[inline]
fn push_number(text: &mut String, number: u64) {
    let digit = |number: u64| char::from(b'0' + (number % 10) as u8);
    match number {
        0..10 => {}
        10..100 => text.push(digit(number / 10)),
        _ => push_long_number(text, number / 10),
    }
    text.push(digit(number));
}

#[inline(never)]
fn push_long_number(text: &mut String, number: u64) {
    push_number(text, number);
}

impl Piece for &str {
    #[inline]
    fn put(self, text: &mut Text) -> Lowered {
        text.written += self;
        Ok(())
    }
}

impl Piece for Separator {
    #[inline]
    fn put(self, text: &mut Text) -> Lowered {
        if self.0 > 0 {
            text.written += ", ";
        }
        Ok(())
    }
}

impl Piece for Spelling {
    #[inline]
    fn put(self, text: &mut Text) -> Lowered {
        match self {
            Spelling::Void => text.written += "void",
            Spelling::Pointer => text.written += "ptr",
            Spelling::Int(bits) => {
                text.written.push('i');
                push_number(&mut text.written, bits.into());
            }
        }
        Ok(())
    }
}

impl Piece for Value {
    fn put(self, text: &mut Text) -> Lowered {
        let (body, value) = (text.body, text.resolve(self));
        match (body.def(value), body.def_inst(value).map(|inst| &body[inst].op)) {
            (ValueDef::Undef, _) => text.written += "undef",
            (_, Some(&Op::IntegerLiteral(bits))) if body.ty(value) == Type::I1 => {
                text.written += if bits == 0 { "false" } else { "true" };
            }
            (_, Some(&Op::IntegerLiteral(number))) => {
                text.written.extend((number < 0).then_some('-'));
                push_number(&mut text.written, number.unsigned_abs());
            }
            (_, Some(&Op::GlobalAddr(id))) => text.written += text.symbols.global(id),
            (_, Some(Op::Enum(_))) => text.written += "null",
            _ => text.local("v", text.values[value], Forward::Value(value)),
        }
        Ok(())
    }
}

impl Piece for Typed {
    fn put(self, text: &mut Text) -> Lowered {
        match text.ty(self.0)? {
            Spelling::Void => return Err(Unlowerable("an operand of type `()`".into())),
            ty => put!(*text, ty, " ", self.0),
        }
        Ok(())
    }
}

impl Piece for Defining {
    fn put(self, text: &mut Text) -> Lowered {
        text.define(self.0);
        put!(*text, "  ", Condition::Temporary(text.next_value - 1), " = ");
        Ok(())
    }
}

impl Piece for Condition {
    #[inline]
    fn put(self, text: &mut Text) -> Lowered {
        match self {
            Condition::Value(value) => put!(*text, value),
            Condition::Temporary(number) => {
                text.written.push('%');
                text.stem("v");
                push_number(&mut text.written, number.into());
            }
        }
        Ok(())
    }
}

impl Piece for Block {
    fn put(self, text: &mut Text) -> Lowered {
        text.local("bb", text.blocks[self], Forward::Block(self));
        Ok(())
    }
}
