//! The blocks of a function.
//!
//! An operand need not state its type, and a block may precede the one that defines what it uses.
//! So a block that meets an unknown value is set aside, and resumed once that value is defined.

use super::Symbols;
use super::cursor::{Cursor, Read, Stop, Token, invalid};
use super::resolve::{Resolver, Scope};
use crate::{Block, Body, Inst, Op, Ownership, Type, Types, Value, result_types};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

pub(super) type Values = SmallVec<[Value; 4]>;

struct Label {
    block: Block,
    first_mention: u32,
    is_defined: bool,
}

/// The rest of a block, from the instruction that could not be read yet.
struct Suspended<'s> {
    block: Block,
    cursor: Cursor<'s>,
}

pub(super) struct BodyReader<'r, 'd, 's> {
    pub(super) cursor: Cursor<'s>,
    pub(super) resolver: &'r mut Resolver<'d, 's>,
    pub(super) symbols: &'r Symbols<'s>,
    pub(super) scope: &'r Scope<'s>,
    pub(super) body: Body,
    pub(super) values: FxHashMap<&'s str, Value>,
    /// The name and line of the instruction being read.
    pub(super) opcode: &'s str,
    pub(super) line: u32,
    pub(super) block: Block,
    labels: FxHashMap<&'s str, Label>,
    layout: Vec<Block>,
    waiting: FxHashMap<String, Vec<Suspended<'s>>>,
    ready: Vec<Suspended<'s>>,
}

impl<'r, 'd, 's> BodyReader<'r, 'd, 's> {
    pub(super) fn new(
        cursor: Cursor<'s>,
        resolver: &'r mut Resolver<'d, 's>,
        symbols: &'r Symbols<'s>,
        scope: &'r Scope<'s>,
        has_ownership: bool,
    ) -> Self {
        let body = Body::new(has_ownership);
        BodyReader {
            line: cursor.line,
            block: body.entry(),
            cursor,
            resolver,
            symbols,
            scope,
            body,
            values: FxHashMap::default(),
            opcode: "",
            labels: FxHashMap::default(),
            layout: Vec::new(),
            waiting: FxHashMap::default(),
            ready: Vec::new(),
        }
    }

    pub(super) fn read(mut self) -> Read<Body> {
        if !self.at_label() {
            // The entry block may go without a label if it has no arguments.
            self.layout.push(self.block);
            self.instructions()?;
        }
        while !self.cursor.at("}") {
            self.label()?;
            self.instructions()?;
        }
        while let Some(Suspended { block, cursor }) = self.ready.pop() {
            (self.block, self.cursor) = (block, cursor);
            self.instructions()?;
        }
        let stuck = self.waiting.iter().flat_map(|(value, blocks)| {
            blocks.iter().map(move |suspended| (suspended.cursor.line, value))
        });
        if let Some((line, value)) = stuck.min() {
            return Err(Box::new(Stop::Waiting { value: value.clone(), line }));
        }
        let missing = self.labels.iter().filter(|(_, label)| !label.is_defined);
        if let Some((line, name)) = missing.map(|(name, label)| (label.first_mention, name)).min() {
            return invalid(line, format!("there is no block `{name}`"));
        }
        self.body.set_blocks(self.layout);
        Ok(self.body)
    }

    pub(super) fn types(&self) -> &Types {
        &self.resolver.decls.types
    }

    /// The block that the next word names.
    pub(super) fn target(&mut self) -> Read<Block> {
        let (line, name) = (self.cursor.line, self.cursor.take(Token::Word, "a block")?);
        let label = self.labels.entry(name).or_insert_with(|| {
            let is_entry = self.layout.is_empty();
            let block = if is_entry { self.body.entry() } else { self.body.add_block() };
            Label { block, first_mention: line, is_defined: false }
        });
        Ok(label.block)
    }

    /// A new block that only passes `args` to `target`.
    pub(super) fn edge_block(&mut self, target: Block, args: &[Value]) -> Read<Block> {
        let edge = self.body.add_block();
        self.layout.push(edge);
        let from = std::mem::replace(&mut self.block, edge);
        self.emit(Op::Br(target), args, None)?;
        self.block = from;
        Ok(edge)
    }

    /// Appends an instruction, if it is well typed.
    pub(super) fn emit(&mut self, op: Op, args: &[Value], declared: Option<Type>) -> Read<Inst> {
        let operands: SmallVec<[Type; 8]> = args.iter().map(|&arg| self.body.ty(arg)).collect();
        let results = match result_types(&self.resolver.decls, &op, &operands, declared) {
            Ok(results) => results,
            Err(error) => return self.ill_typed(&operands, &error.to_string()),
        };
        if let (Some(declared), Some(&actual)) = (declared, results.first()) {
            self.check_type(actual, declared)?;
        }
        let inst = self.body.create(op, args, &results);
        self.body[inst].line = self.line;
        self.body.insert(self.block, self.body.insts(self.block).len(), inst);
        Ok(inst)
    }

    /// Checks a type that the text states against the one that follows from the rest.
    pub(super) fn check_type(&self, actual: Type, written: Type) -> Read<()> {
        if actual == written {
            return Ok(());
        }
        let cause = format!("the text says {}", self.types().annotation(written));
        self.ill_typed(&[actual], &cause)
    }

    pub(super) fn ill_typed<T>(&self, found: &[Type], cause: &str) -> Read<T> {
        let names: Vec<String> = found.iter().map(|&ty| self.types().annotation(ty)).collect();
        let found = if names.is_empty() { "no operand".to_owned() } else { names.join(", ") };
        invalid(self.line, format!("ill-typed `{}`: {cause} (found {found})", self.opcode))
    }

    fn at_label(&self) -> bool {
        self.cursor.token == Token::Word
            && matches!(self.cursor.peek().text, ":" | "(")
            && !self.cursor.at("yield")
    }

    fn at_block_end(&self) -> bool {
        self.cursor.at("}") || self.cursor.token == Token::End || self.at_label()
    }

    fn label(&mut self) -> Read<()> {
        let name = self.cursor.text;
        self.line = self.cursor.line;
        self.block = self.target()?;
        let label = self.labels.get_mut(name);
        if label.is_some_and(|label| std::mem::replace(&mut label.is_defined, true)) {
            return invalid(self.line, format!("block `{name}` is defined twice"));
        }
        self.layout.push(self.block);
        if self.cursor.eat("(") {
            self.list(")", Self::block_param)?;
        }
        self.cursor.expect(":")
    }

    fn block_param(&mut self) -> Read<Value> {
        let name = self.cursor.take(Token::Value, "a value")?;
        self.cursor.expect(":")?;
        let (mut ownership, mut eager_move) = (Ownership::None, false);
        while self.cursor.token == Token::At {
            match self.cursor.attribute()? {
                "@owned" => ownership = Ownership::Owned,
                "@guaranteed" | "@reborrow" => ownership = Ownership::Guaranteed,
                "@unowned" => ownership = Ownership::Unowned,
                "@_eagerMove" => eager_move = true,
                "@none" | "@_lexical" | "@noImplicitCopy" | "@closureCapture"
                | "@pointer_escape" => {}
                other => return invalid(self.line, format!("`{other}` is no ownership")),
            }
        }
        let ty = self.sil_type()?;
        if !self.body.has_ownership {
            ownership = Ownership::None;
        }
        let param = self.body.add_param(self.block, ty, ownership);
        if eager_move {
            self.body.set_eager_move(param);
        }
        self.define(name, param)?;
        Ok(param)
    }

    fn define(&mut self, name: &'s str, value: Value) -> Read<()> {
        if self.values.insert(name, value).is_some() {
            return invalid(self.line, format!("`{name}` is defined twice"));
        }
        if !self.waiting.is_empty() {
            self.ready.extend(self.waiting.remove(name).into_iter().flatten());
        }
        Ok(())
    }

    fn instructions(&mut self) -> Read<()> {
        while !self.at_block_end() {
            let start = self.cursor.clone();
            let Err(stop) = self.statement() else { continue };
            let Stop::Waiting { value, .. } = *stop else { return Err(stop) };
            self.cursor = start.clone();
            self.waiting
                .entry(value)
                .or_default()
                .push(Suspended { block: self.block, cursor: start });
            // Blocks are only resumed after all labels have been read.
            let is_resumed = self.layout.last() != Some(&self.block);
            while !is_resumed && !(self.cursor.starts_line() && self.at_block_end()) {
                self.cursor.skip_group()?;
            }
            return Ok(());
        }
        match self.body.terminator(self.block) {
            Some(_) => Ok(()),
            None => invalid(self.line, "the block ends without a terminator"),
        }
    }

    fn statement(&mut self) -> Read<()> {
        self.line = self.cursor.line;
        if self.body.terminator(self.block).is_some() {
            return self.cursor.unexpected("a label or `}` after the terminator");
        }
        let mut names: SmallVec<[&str; 4]> = SmallVec::new();
        if self.cursor.token == Token::Value {
            names.push(self.cursor.advance());
            self.cursor.expect("=")?;
        } else if self.cursor.eat("(") {
            names.extend(self.cursor.list(")", |cursor| cursor.take(Token::Value, "a value"))?);
            self.cursor.expect("=")?;
        } else if self.cursor.token != Token::Word {
            return self.cursor.unexpected("an instruction");
        }
        self.opcode = self.cursor.take(Token::Word, "an instruction")?;
        let results = self.instruction()?;
        self.end_of_instruction()?;
        // Old SIL names the result of instructions that have none.
        if names.len() != results.len()
            && !names.is_empty()
            && (names.len(), results.len()) != (1, 0)
        {
            let (opcode, count) = (self.opcode, results.len());
            return invalid(
                self.line,
                format!("`{opcode}` has {count} results, not {}", names.len()),
            );
        }
        names.into_iter().zip(results).try_for_each(|(name, value)| self.define(name, value))
    }

    fn end_of_instruction(&mut self) -> Read<()> {
        const NOTES: &[&str] = &[
            "loc",
            "scope",
            "forwarding",
            "let",
            "var",
            "name",
            "argno",
            "type",
            "expr",
            "implicit",
            "(",
        ];
        if self.cursor.at(",") && NOTES.contains(&self.cursor.peek().text) {
            self.cursor.skip_statement()?;
        }
        if self.cursor.starts_line() || self.cursor.at("}") {
            return Ok(());
        }
        self.cursor.unexpected("the end of the instruction")
    }
}
