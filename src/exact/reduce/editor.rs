//! Makes one edit to the body of a function, and mends its ownership as far as the text shows that.

use super::edits::{BodyEdit, Line};
use super::mnemonics::{CONSUMING, ENDING, PRODUCING, PURE, ROUND_TRIPS};
use outlive_ir::syntax::{
    Body, Element, Function, FunctionType, Instruction, Name, Parameter, Piece, Type, ValueId,
};
use rustc_hash::FxHashSet;

pub(super) struct Editor<'f> {
    ty: &'f mut Type,
    body: &'f mut Body,
    has_ownership: bool,
}

fn instruction(
    mnemonic: &str,
    results: Vec<ValueId>,
    pieces: Vec<Piece>,
    line: Line,
) -> Instruction {
    let is_spaced = |piece: &Piece| !matches!(piece, Piece::Mark(')' | ','));
    Instruction {
        results,
        mnemonic: mnemonic.into(),
        pieces: pieces.into_iter().map(|it| (is_spaced(&it), it)).collect(),
        line,
    }
}

fn signature(ty: &mut Type) -> Option<&mut FunctionType> {
    match ty {
        Type::Attributed(_, inner) => signature(inner),
        Type::Function(function) => Some(function),
        _ => None,
    }
}

fn stated_type(user: &Instruction, value: ValueId) -> Option<Piece> {
    user.pieces.windows(3).find_map(|window| match window {
        [(_, Piece::Value(it)), (_, Piece::Mark(':')), (_, ty @ Piece::Lowered(..))]
            if *it == value =>
        {
            Some(ty.clone())
        }
        _ => None,
    })
}

/// The digits of an `integer_literal`.
fn digits(literal: &mut Instruction) -> Option<&mut Name> {
    match literal.pieces.last_mut() {
        Some((_, Piece::Word(digits))) if *literal.mnemonic == *"integer_literal" => Some(digits),
        _ => None,
    }
}

/// The function type that a call ends with.
fn callee_type(call: &Instruction) -> Option<&FunctionType> {
    call.iter()
        .rev()
        .find_map(|it| if let Piece::Lowered(_, ty) = it { ty.function() } else { None })
}

impl<'f> Editor<'f> {
    pub fn new(function: &'f mut Function) -> Option<Editor<'f>> {
        let has_ownership = function.has("[ossa]");
        let body = function.body.as_mut()?;
        // They would no longer be true.
        body.effects.clear();
        Some(Editor { ty: &mut function.ty, body, has_ownership })
    }

    fn find(&self, line: Line) -> Option<(usize, usize)> {
        let mut blocks = self.body.blocks.iter().enumerate();
        blocks.find_map(|(block, it)| {
            Some((block, it.instructions.iter().position(|it| it.line == line)?))
        })
    }

    /// The type that some use of `value` states.
    fn type_of(&self, value: ValueId) -> Option<Piece> {
        self.body.instructions().find_map(|it| stated_type(it, value))
    }

    fn definition(&self, value: ValueId) -> Option<&Instruction> {
        self.body.instructions().find(|it| it.results.contains(&value))
    }

    /// Whether `value` seems to have a count of its own.
    fn is_owned(&self, value: ValueId, depth: u32) -> bool {
        let mut parameters = self.body.blocks.iter().flat_map(|block| &block.parameters);
        let Some(definition) = self.definition(value) else {
            return parameters
                .any(|it| it.value == value && it.attributes.iter().any(|it| **it == *"owned"));
        };
        match &*definition.mnemonic {
            "apply" => callee_type(definition)
                .is_some_and(|it| it.results().iter().any(|it| it.has("@owned"))),
            "load" => definition.has("copy") || definition.has("take"),
            mnemonic if PRODUCING.contains(&mnemonic) => true,
            mnemonic => {
                CONSUMING.contains(&mnemonic)
                    && depth < 16
                    && definition.operands().any(|it| self.is_owned(it, depth + 1))
            }
        }
    }

    /// The destroys of what `old` consumes, apart from the values in `gone`.
    fn destroys(&self, old: &Instruction, gone: &FxHashSet<ValueId>) -> Vec<Instruction> {
        let callee = callee_type(old);
        let (count, mut destroys) = (old.operands().count(), Vec::new());
        for (position, value) in old.operands().enumerate().filter(|(_, it)| !gone.contains(it)) {
            let parameter = callee.filter(|_| old.mnemonic.ends_with("apply") && position > 0);
            let parameter = parameter.and_then(|it| {
                it.parameters.get(it.parameters.len().checked_sub(count - position)?)
            });
            let is_taken = parameter.is_some_and(|it| it.ty.has("@in"))
                || *old.mnemonic == *"copy_addr" && position == 0 && old.has("take");
            let is_consumed = parameter.is_some_and(|it| it.ty.has("@owned"))
                || CONSUMING.contains(&&*old.mnemonic)
                    && (position == 0 || *old.mnemonic != *"store");
            let mnemonic = match self.has_ownership {
                _ if is_taken || *old.mnemonic == *"load" && old.has("take") => "destroy_addr",
                true if is_consumed && self.is_owned(value, 0) => "destroy_value",
                false
                    if is_consumed
                        && (parameter.is_some()
                            || matches!(&*old.mnemonic, "store" | "return")) =>
                {
                    "release_value"
                }
                _ => continue,
            };
            let ty = self.type_of(value).map(|ty| [Piece::Mark(':'), ty]);
            // No line of the text is this far down, so a later edit can name it.
            let line = (old.line + (1 << 20) * (1 + position as u32 % 8)) & !(1 << 31);
            destroys.push(instruction(
                mnemonic,
                Vec::new(),
                [Piece::Value(value)].into_iter().chain(ty.into_iter().flatten()).collect(),
                line,
            ));
        }
        destroys
    }

    /// Removes the instructions that `is_erased` picks and all that use `gone` or their results. Gives
    /// whether it has added a destroy.
    fn erase(
        &mut self,
        is_erased: impl Fn(&Instruction) -> bool,
        mut gone: FxHashSet<ValueId>,
        destroys: bool,
    ) -> Option<bool> {
        let goes = |it: &Instruction, gone: &FxHashSet<ValueId>| {
            is_erased(it) || it.operands().any(|it| gone.contains(&it))
        };
        loop {
            let results = Vec::from_iter(
                self.body
                    .instructions()
                    .filter(|it| goes(it, &gone))
                    .flat_map(|it| it.results.clone()),
            );
            if results.into_iter().filter(|&it| gone.insert(it)).count() == 0 {
                break;
            }
        }
        let (mut blocks, mut has_added) = (self.body.blocks.clone(), false);
        for block in &mut blocks {
            let terminator = block
                .instructions
                .pop()
                .filter(|it| !it.operands().any(|it| gone.contains(&it)))?;
            for old in std::mem::take(&mut block.instructions) {
                let new = if !goes(&old, &gone) {
                    vec![old]
                } else if destroys {
                    self.destroys(&old, &gone)
                } else {
                    Vec::new()
                };
                has_added |= new.iter().any(|it| self.find(it.line).is_none());
                block.instructions.extend(new);
            }
            block.instructions.push(terminator);
        }
        self.body.blocks = blocks;
        Some(has_added)
    }

    fn replace(&mut self, old: ValueId, new: ValueId) {
        let pieces = self
            .body
            .blocks
            .iter_mut()
            .flat_map(|it| &mut it.instructions)
            .flat_map(|it| &mut it.pieces);
        pieces
            .filter(|(_, it)| *it == Piece::Value(old))
            .for_each(|(_, it)| *it = Piece::Value(new));
    }

    /// Removes the instructions that end the scope of `value`, and for a copy the first destroy.
    fn drop_endings(&mut self, value: ValueId, mut is_copy: bool) {
        for block in &mut self.body.blocks {
            block.instructions.retain(|it| {
                let ends =
                    ENDING.contains(&&*it.mnemonic) || *it.mnemonic == *"destroy_value" && is_copy;
                let goes = ends && it.operands().next() == Some(value);
                is_copy &= !goes;
                !goes
            });
        }
    }

    pub fn apply(mut self, edit: &BodyEdit) -> Option<()> {
        let size = |body: &Body| {
            4 * body.instructions().count()
                + body.blocks.len()
                + body.instructions().flat_map(|it| it.operands()).count()
                + body.blocks[0].parameters.len()
        };
        let before = size(self.body);
        match *edit {
            BodyEdit::Erase(first, last, destroys) => {
                let is_erased = |it: &Instruction| {
                    (first..=last).contains(&it.line) && !ENDING.contains(&&*it.mnemonic)
                };
                let mut other =
                    Editor { ty: &mut self.ty.clone(), body: &mut self.body.clone(), ..self };
                // Without anything to destroy, the two kinds of this edit are one.
                (destroys || other.erase(is_erased, FxHashSet::default(), true)?).then_some(())?;
                self.erase(is_erased, FxHashSet::default(), destroys)?;
            }
            BodyEdit::Bypass(line) => {
                let (block, index) = self.find(line)?;
                let old = self.body.blocks[block].instructions.remove(index);
                let (&result, mut operand) = (old.results.first()?, old.operands().next()?);
                if ROUND_TRIPS.contains(&&*old.mnemonic) {
                    let ty = self.type_of(result)?;
                    let source = |&value: &ValueId| self.definition(value)?.operands().next();
                    let mut sources = std::iter::successors(Some(operand), source).take(3);
                    let stated = |value| self.type_of(value).or_else(|| stated_type(&old, value));
                    operand = sources.find(|&it| stated(it).as_ref() == Some(&ty))?;
                }
                if *old.mnemonic == *"copy_value"
                    && !self
                        .body
                        .instructions()
                        .any(|it| *it.mnemonic == *"destroy_value" && it.operands().eq([result]))
                {
                    self.drop_endings(operand, true);
                }
                self.drop_endings(result, *old.mnemonic == *"copy_value");
                self.replace(result, operand);
            }
            BodyEdit::Cancel(retain, release) => {
                self.find(retain).and(self.find(release))?;
                self.erase(|it| [retain, release].contains(&it.line), FxHashSet::default(), false)?;
            }
            BodyEdit::Shorten(line) => self.shorten(line)?,
            BodyEdit::Supply(line, convention) => self.supply(line, convention)?,
            BodyEdit::Branch(line, way) => self.branch(line, way)?,
            BodyEdit::Join(line) => self.join(line)?,
            BodyEdit::Void => self.void()?,
            BodyEdit::DropArgument(ref name) => {
                let parameters = &mut self.body.blocks[0].parameters;
                let position = parameters
                    .iter()
                    .position(|it| self.body.values[it.value.0 as usize] == *name)?;
                let written = &mut signature(self.ty)?.parameters;
                written.remove((written.len() + position).checked_sub(parameters.len())?);
                let gone = FxHashSet::from_iter([parameters.remove(position).value]);
                self.erase(|_| false, gone, true)?;
            }
        }
        self.drop_dead_code();
        (size(self.body) < before || *edit == BodyEdit::Void).then_some(())
    }

    fn shorten(&mut self, line: Line) -> Option<()> {
        let (block, index) = self.find(line)?;
        let position = self.body.blocks[block].instructions[index].operands().nth(1)?;
        let position = digits(&mut self.definition(position)?.clone())?.clone();
        let count = position.parse::<u32>().ok()?.checked_add(1)?.to_string();
        self.erase(|it| it.line == line, FxHashSet::default(), true)?;
        let literals =
            self.body.blocks.iter_mut().flat_map(|it| &mut it.instructions).filter_map(digits);
        literals.filter(|it| ***it == *count).for_each(|it| *it = position.clone());
        Some(())
    }

    fn supply(&mut self, line: Line, convention: &str) -> Option<()> {
        let (block, index) = self.find(line)?;
        let old = self.body.blocks[block].instructions[index].clone();
        let value = *old.results.first()?;
        let Piece::Lowered(is_address, ty) = self.type_of(value)? else { return None };
        let is_builtin = ty.path().is_some_and(|it| it.starts_with("Builtin.Int") || it == "Int");
        let fits = match convention {
            "@inout" => is_address && *old.mnemonic != *"alloc_stack",
            _ if is_address => false,
            "" => is_builtin || !self.is_owned(value, 0),
            "@owned" => !is_builtin && (self.is_owned(value, 0) || !self.has_ownership),
            _ => !is_builtin && !self.is_owned(value, 0),
        };
        fits.then_some(())?;
        let destroys = self.destroys(&old, &FxHashSet::default());
        self.body.blocks[block].instructions.splice(index..=index, destroys);
        self.drop_endings(value, false);
        let written = if convention.is_empty() {
            ty.clone()
        } else {
            Type::Attributed(convention.into(), Box::new(ty.clone()))
        };
        let function = signature(self.ty)?;
        function.parameters.push(Element { label: None, ty: written, is_variadic: false });
        let attributes = convention
            .strip_prefix('@')
            .filter(|_| self.has_ownership && !is_address)
            .map(Name::from);
        self.body.blocks[0].parameters.push(Parameter {
            value,
            attributes: Vec::from_iter(attributes),
            is_address,
            ty,
        });
        // The last argument of a method is `self`.
        if let Type::Attributed(attribute, _) = self.ty {
            *attribute = "@convention(thin)".into();
        }
        Some(())
    }

    fn branch(&mut self, line: Line, way: usize) -> Option<()> {
        let (block, _) = self.find(line)?;
        let old = self.body.blocks[block].instructions.pop()?;
        let target = old.successors().nth(way)?;
        let parameters = std::mem::take(&mut self.body.blocks[target as usize].parameters);
        let instructions = &mut self.body.blocks[block].instructions;
        let results = Vec::from_iter(parameters.iter().map(|it| it.value));
        let before = |stop: fn(&Piece) -> bool| {
            Vec::from_iter(old.iter().take_while(|it| !stop(it)).cloned())
        };
        match &*old.mnemonic {
            "switch_enum" if !results.is_empty() => {
                let case = old.iter().filter(|it| matches!(it, Piece::Member(_))).nth(way)?.clone();
                let subject = before(|it| *it == Piece::Word("case".into()));
                instructions.push(instruction(
                    "unchecked_enum_data",
                    results,
                    [subject, vec![case]].concat(),
                    line + (1 << 19),
                ));
            }
            "try_apply" if way == 0 => {
                let mut call = old.clone();
                call.pieces.truncate(
                    before(|it| *it == Piece::Word("normal".into())).len().saturating_sub(1),
                );
                call.pieces.insert(0, (true, Piece::Flag("nothrow".into())));
                instructions.push(Instruction {
                    mnemonic: "apply".into(),
                    results,
                    line: line + (1 << 19),
                    ..call
                });
            }
            "checked_cast_br" if way == 1 => {}
            _ if !results.is_empty() => return None,
            _ => {}
        }
        instructions.push(instruction("br", Vec::new(), vec![Piece::Block(target)], line));
        // A cast that fails passes its operand on.
        if let ("checked_cast_br", [parameter]) = (&*old.mnemonic, &parameters[..]) {
            self.replace(parameter.value, old.operands().next()?);
        }
        self.drop_unreachable();
        Some(())
    }

    fn join(&mut self, line: Line) -> Option<()> {
        let (block, _) = self.find(line)?;
        let branch =
            self.body.blocks[block].instructions.pop().filter(|it| *it.mnemonic == *"br")?;
        let target = branch.successors().next()?;
        let is_only = target as usize != block
            && !self.body.instructions().flat_map(|it| it.successors()).any(|it| it == target);
        let next = self.body.blocks[target as usize].clone();
        (is_only && branch.operands().count() == next.parameters.len()).then_some(())?;
        let (reborrows, others): (Vec<_>, Vec<_>) =
            next.instructions.into_iter().partition(|it| *it.mnemonic == *"borrowed");
        self.body.blocks[block].instructions.extend(others);
        for reborrow in reborrows {
            self.replace(*reborrow.results.first()?, reborrow.operands().next()?);
        }
        next.parameters
            .iter()
            .zip(branch.operands())
            .for_each(|(parameter, value)| self.replace(parameter.value, value));
        self.drop_unreachable();
        Some(())
    }

    fn void(&mut self) -> Option<()> {
        let function = signature(self.ty)?;
        let is_direct = |convention: &str| {
            !convention.starts_with('@') || ["@owned", "@error"].contains(&convention)
        };
        let is_plain =
            function.results().iter().all(|it| it.attributes().next().is_none_or(is_direct));
        (is_plain && !function.results().is_empty()).then_some(())?;
        function.result = Type::Tuple(Vec::new());
        let block =
            self.body.blocks.iter().position(|it| {
                it.instructions.last().is_some_and(|it| *it.mnemonic == *"return")
            })?;
        let old = self.body.blocks[block].instructions.last()?.clone();
        let unit = ValueId(self.body.values.len() as u32);
        self.body.values.push("unit".into());
        let mut ending = self.destroys(&old, &FxHashSet::default());
        ending.push(instruction(
            "tuple",
            vec![unit],
            vec![Piece::Mark('('), Piece::Mark(')')],
            old.line + (1 << 19),
        ));
        ending.push(instruction(
            "return",
            Vec::new(),
            vec![
                Piece::Value(unit),
                Piece::Mark(':'),
                Piece::Lowered(false, Type::Tuple(Vec::new())),
            ],
            old.line,
        ));
        let instructions = &mut self.body.blocks[block].instructions;
        instructions.splice(instructions.len() - 1.., ending);
        Some(())
    }

    fn drop_unreachable(&mut self) {
        let (blocks, mut reached) = (&mut self.body.blocks, vec![0]);
        let mut next = 0;
        while let Some(&block) = reached.get(next) {
            next += 1;
            for successor in
                blocks[block as usize].instructions.iter().flat_map(|it| it.successors())
            {
                reached.extend((!reached.contains(&successor)).then_some(successor));
            }
        }
        reached.sort_unstable();
        *blocks = reached.iter().map(|&block| blocks[block as usize].clone()).collect();
        for (_, piece) in
            blocks.iter_mut().flat_map(|it| &mut it.instructions).flat_map(|it| &mut it.pieces)
        {
            if let Piece::Block(block) = piece {
                *block = reached.partition_point(|it| it < block) as u32;
            }
        }
    }

    fn drop_dead_code(&mut self) {
        loop {
            let used: FxHashSet<_> =
                self.body.instructions().flat_map(|it| it.operands()).collect();
            let is_dead = |it: &Instruction| {
                let is_pure =
                    PURE.contains(&&*it.mnemonic) || *it.mnemonic == *"load" && it.has("trivial");
                is_pure && !it.results.iter().any(|it| used.contains(it))
            };
            if !self.body.instructions().any(is_dead) {
                return;
            }
            self.body
                .blocks
                .iter_mut()
                .for_each(|block| block.instructions.retain(|it| !is_dead(it)));
        }
    }
}
