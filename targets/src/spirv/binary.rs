//! A parsed module, indexed by id.

use rspirv::binary::{Assemble, Consumer, ParseAction, ParseState};
use rspirv::dr::{Instruction, ModuleHeader, Operand};
use rspirv::spirv::{Decoration, Op, Word};
use rustc_hash::{FxBuildHasher, FxHashMap};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::ops::Range;

/// A little less than is typical.
const BYTES_PER_INSTRUCTION: usize = 14;

/// The instructions of a module, in the order of the file.
#[derive(Default)]
pub(super) struct Binary {
    pub(super) instructions: Vec<Instruction>,
    /// The line of each instruction, if the module was assembled from a user's text.
    pub(super) lines: Vec<u32>,
    /// What defines each id: one instruction, or all those of a function.
    definitions: FxHashMap<Word, Range<usize>>,
    names: FxHashMap<Word, usize>,
    /// The first operand of each decoration, by target and member.
    decorations: FxHashMap<(Word, Option<u32>, Decoration), Operand>,
    open_function: Option<Word>,
}

impl Binary {
    pub(super) fn parse(bytes: &[u8]) -> Result<Binary, ParseState> {
        let mut binary = Binary::with_capacity(bytes.len() / BYTES_PER_INSTRUCTION);
        rspirv::binary::parse_words(screen(bytes)?, &mut binary)?;
        Ok(binary)
    }

    /// A module that lowering has made.
    pub(super) fn from_module(mut module: rspirv::dr::Module) -> Binary {
        let mut binary = Binary::with_capacity(module.all_inst_iter().count());
        for instruction in module.all_inst_iter_mut() {
            let operands = std::mem::take(&mut instruction.operands);
            binary.push(Instruction { operands, ..*instruction });
        }
        binary
    }

    fn with_capacity(instructions: usize) -> Binary {
        Binary {
            instructions: Vec::with_capacity(instructions),
            definitions: FxHashMap::with_capacity_and_hasher(instructions, FxBuildHasher),
            ..Binary::default()
        }
    }

    fn push(&mut self, instruction: Instruction) {
        use Operand::{Decoration, IdRef, LiteralBit32};
        let position = self.instructions.len();
        if let Some(id) = instruction.result_id {
            self.definitions.insert(id, position..position + 1);
        }
        match (instruction.class.opcode, &instruction.operands[..]) {
            (Op::Function, _) => self.open_function = instruction.result_id,
            (Op::FunctionEnd, _) => {
                if let Some(range) = self.open_function.and_then(|id| self.definitions.get_mut(&id))
                {
                    range.end = position;
                }
            }
            (Op::Name, &[IdRef(id), _]) => _ = self.names.insert(id, position),
            (Op::Decorate, &[IdRef(id), Decoration(kind), ref value]) => {
                self.decorations.insert((id, None, kind), value.clone());
            }
            (
                Op::MemberDecorate,
                &[IdRef(id), LiteralBit32(member), Decoration(kind), ref value],
            ) => {
                self.decorations.insert((id, Some(member), kind), value.clone());
            }
            _ => {}
        }
        self.instructions.push(instruction);
    }

    /// The positions of the instructions that define `id`.
    pub(super) fn span(&self, id: Word) -> Range<usize> {
        self.definitions.get(&id).cloned().unwrap_or_default()
    }

    /// The instruction that defines `id`, followed for a function by its body.
    pub(super) fn definition(&self, id: Word) -> &[Instruction] {
        &self.instructions[self.span(id)]
    }

    /// A hash of the instruction at `position` and of all the definitions that it leads to, whatever
    /// their ids.
    pub(super) fn digest(&self, position: usize) -> u64 {
        let (mut hasher, mut numbers) = (DefaultHasher::new(), FxHashMap::default());
        let mut work = vec![&self.instructions[position..=position]];
        while let Some(instructions) = work.pop() {
            for instruction in instructions {
                (instruction.class.opcode as u32).hash(&mut hasher);
                let ids = instruction.result_type.iter().chain(&instruction.result_id);
                let ids = Vec::from_iter(ids.map(|&id| Operand::IdRef(id)));
                for operand in ids.iter().chain(&instruction.operands) {
                    let Some(id) = operand.id_ref_any() else {
                        operand.assemble().hash(&mut hasher);
                        continue;
                    };
                    let next = numbers.len();
                    let number = numbers.entry(id).or_insert_with(|| {
                        work.push(self.definition(id));
                        next
                    });
                    number.hash(&mut hasher);
                }
            }
        }
        hasher.finish()
    }

    pub(super) fn name(&self, id: Word) -> Option<&str> {
        match &self.instructions[*self.names.get(&id)?].operands[..] {
            [_, Operand::LiteralString(name)] => Some(name),
            _ => None,
        }
    }

    pub(super) fn decoration(
        &self,
        id: Word,
        member: Option<u32>,
        kind: Decoration,
    ) -> Option<&Operand> {
        self.decorations.get(&(id, member, kind))
    }

    /// The instructions in front of the first function.
    pub(super) fn declarations(&self) -> impl Iterator<Item = &Instruction> {
        self.instructions.iter().take_while(|instruction| instruction.class.opcode != Op::Function)
    }

    pub(super) fn has_entry_points_of(&self, other: &Binary) -> bool {
        self.entry_points().map(|entry| entry.1).eq(other.entry_points().map(|entry| entry.1))
    }

    /// Whether two modules have the same entry points, and say the same of each global id that
    /// `matters` and that both define.
    pub(super) fn agrees_on_declarations(
        &self,
        other: &Binary,
        matters: impl Fn(Word) -> bool,
    ) -> bool {
        let is_shared = |id| !self.span(id).is_empty() && !other.span(id).is_empty();
        let mut ids = self.declarations().filter_map(|declaration| declaration.result_id);
        let mut keys = self.decorations.keys().chain(other.decorations.keys());
        self.has_entry_points_of(other)
            && ids.all(|id| {
                !is_shared(id) || self.definition(id) == other.definition(id) || !matters(id)
            })
            && keys.all(|key| {
                !is_shared(key.0) || self.decorations.get(key) == other.decorations.get(key)
            })
    }

    /// The positions and instructions of the `OpEntryPoint`s.
    pub(super) fn entry_points(&self) -> impl Iterator<Item = (usize, &Instruction)> {
        let head =
            self.instructions.iter().enumerate().take_while(|(_, i)| i.result_type.is_none());
        head.filter(|(_, instruction)| instruction.class.opcode == Op::EntryPoint)
    }

    pub(super) fn line(&self, position: usize) -> u32 {
        self.lines.get(position).copied().unwrap_or(0)
    }
}

/// The module without what rspirv's parser cannot take. It rejects debug strings that are not
/// UTF-8, which glslang makes of any non-ASCII path, so those go. It panics on an instruction that
/// runs past the end, and on an `OpSpecConstantOp` of an opcode whose literals depend on a type.
fn screen(bytes: &[u8]) -> Result<Vec<u32>, ParseState> {
    const HEADER_WORDS: usize = 5;
    let words: Vec<u32> = bytes.as_chunks().0.iter().map(|&w| u32::from_le_bytes(w)).collect();
    let (header, mut rest) =
        words.split_at_checked(HEADER_WORDS).ok_or(ParseState::HeaderIncorrect)?;
    let (mut screened, mut number) = (header.to_vec(), 0);
    while let Some(&first) = rest.first() {
        number += 1;
        let offset = 4 * (words.len() - rest.len());
        let split = rest.split_at_checked((first >> 16).max(1) as usize);
        let (instruction, following) = split.ok_or(ParseState::OperandExpected(offset, number))?;
        rest = following;
        let opcode = |position: usize| Op::from_u32(instruction.get(position)? & 0xffff);
        match (opcode(0), opcode(3)) {
            (
                Some(Op::SpecConstantOp),
                Some(Op::Constant | Op::SpecConstant | Op::SpecConstantOp | Op::Switch),
            ) => {
                return Err(ParseState::SpecConstantOpIntegerIncorrect(offset, number));
            }
            // An `OpNop` keeps the instructions in step with the lines of their text.
            (Some(Op::String | Op::Source | Op::SourceContinued | Op::ModuleProcessed), _) => {
                screened.push(1 << 16 | Op::Nop as u32);
            }
            _ => screened.extend_from_slice(instruction),
        }
    }
    Ok(screened)
}

impl Consumer for Binary {
    fn initialize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn finalize(&mut self) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_header(&mut self, _: ModuleHeader) -> ParseAction {
        ParseAction::Continue
    }

    fn consume_instruction(&mut self, instruction: Instruction) -> ParseAction {
        self.push(instruction);
        ParseAction::Continue
    }
}

/// The line on which each instruction of assembly `text` has its opcode.
pub(super) fn instruction_lines(text: &str) -> Vec<u32> {
    let mut lines = Vec::new();
    let (mut in_string, mut escaped) = (false, false);
    for (number, line) in (1..).zip(text.lines()) {
        let mut starts_word = true;
        for (at, c) in line.char_indices() {
            match c {
                _ if escaped => escaped = false,
                '\\' => escaped = true,
                '"' => in_string = !in_string,
                _ if in_string => {}
                ';' => break,
                'O' if starts_word && is_opcode(&line[at..]) => lines.push(number),
                _ => {}
            }
            starts_word = c.is_whitespace();
        }
    }
    lines
}

/// Tells `OpExtension` from an operand such as `OpenCL`.
fn is_opcode(word: &str) -> bool {
    word.strip_prefix("Op").is_some_and(|rest| rest.starts_with(|c: char| c.is_ascii_uppercase()))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_skip_comments_strings_and_operands() {
        let text = "; OpNop\r\nOpSource OpenCL_C 1\r\n%OpX = OpString \"a \\\" ;\n OpNop\"\n\n\
                    %1 =\n\tOpTypeVoid OpNop ; \"";
        assert_eq!(instruction_lines(text), [2, 3, 7, 7]);
    }
}
