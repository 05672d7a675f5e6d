//! A short cut through the calls, branches, phis and loads that make up most of a batch's output.
//!
//! Such an instruction is one token, and is taken apart by its exact spacing. What does not fit is
//! an error, after which the text is read the usual way.

use super::calls::{Call, Written};
use super::function::FunctionLifter;
use super::lexer::{Kind, Token};
use super::{Problem, Read};
use crate::llvm::lower::Spelling;
use crate::llvm::names;
use outlive_ir::{Block, Op, Type, Value};

/// The length of the plain instruction that `text` starts with, if it does.
#[inline]
pub(super) fn length(text: &[u8]) -> Option<usize> {
    let is_plain = match text.strip_prefix(b"call ") {
        Some(call) => [&b"void @"[..], b"ptr @", b"i64 @"].iter().any(|it| call.starts_with(it)),
        None => {
            [&b"br "[..], b"phi ptr [", b"load ptr, ptr "].iter().any(|it| text.starts_with(it))
        }
    };
    if !is_plain {
        return None;
    }
    // A call that ends in a bracket has an operand bundle.
    memchr::memchr(b'\n', text).filter(|&end| text[0] != b'c' || text[end - 1] != b']')
}

/// `text` before and after its first `byte`. The pieces are too short for a clever search.
#[inline]
fn split(text: &str, byte: u8) -> Option<(&str, &str)> {
    let at = text.bytes().position(|other| other == byte)?;
    Some((&text[..at], &text[at + 1..]))
}

/// The type that `text` starts with, and what follows it.
#[inline]
fn typed(text: &str) -> Option<(Spelling, &str)> {
    let is = |name, ty| Some((ty, text.strip_prefix(name)?));
    is("ptr ", Spelling::Pointer)
        .or_else(|| is("void ", Spelling::Void))
        .or_else(|| is("i64 ", Spelling::Int(64)))
}

impl<'s> FunctionLifter<'_, '_, '_, 's> {
    /// Lifts a [`Kind::Plain`] token, and gives its result if it has one.
    pub(super) fn plain(&mut self, text: &'s str) -> Read<Option<Value>> {
        if let Some(call) = text.strip_prefix("call ") {
            self.plain_call(call)
        } else if let Some(entries) = text.strip_prefix("phi ptr") {
            self.plain_phi(entries).map(Some)
        } else if let Some(slot) = text.strip_prefix("load ptr, ptr ") {
            let slot = self.plain_value(slot, self.lifter.object.address())?;
            self.load_from(slot).map(Some)
        } else if let Some(label) = text.strip_prefix("br label ") {
            let target = self.plain_block(label);
            self.append(Op::Br(target), &[], &[]);
            Ok(None)
        } else {
            self.plain_fork(text).map(|()| None)
        }
    }

    #[inline]
    fn fitting<T>(&self, found: Option<T>) -> Read<T> {
        found.ok_or_else(|| Problem::syntax(self.line, "the instruction is not plain"))
    }

    #[inline]
    fn token(&self, text: &'s str) -> Token<'s> {
        let kind = match text.as_bytes() {
            [b'%', ..] => Kind::Local,
            [b'@', ..] => Kind::Global,
            [b'0'..=b'9' | b'-', ..] => Kind::Integer,
            _ => Kind::Word,
        };
        Token { kind, text, line: self.line, is_flush: false }
    }

    fn plain_value(&mut self, text: &'s str, ty: Type) -> Read<Value> {
        let token = self.token(text);
        let value = self.single_token(token, ty)?;
        let value = self.fitting(value)?;
        self.require_type(token, value, ty).map(|()| value)
    }

    fn plain_block(&mut self, label: &'s str) -> Block {
        self.block_named(Token { kind: Kind::Local, ..self.token(label) })
    }

    fn plain_call(&mut self, text: &'s str) -> Read<Option<Value>> {
        let (result, text) = self.fitting(typed(text))?;
        let metadata = text.strip_suffix(" !0").and_then(|it| it.strip_suffix(names::IMPRECISE));
        let without_metadata = metadata.and_then(|rest| rest.strip_suffix(", !"));
        let text = self.fitting(without_metadata.unwrap_or(text).strip_suffix(')'))?;
        let open = self.fitting(memchr::memrchr(b'(', text.as_bytes()))?;
        let (arguments, is_imprecise) =
            (Written::Plain(&text[open + 1..]), without_metadata.is_some());
        let call = Call { result, arguments, attached: None, is_imprecise };
        self.call_to(self.token(&text[..open]), &call)
    }

    /// Takes the first of a call's `arguments`, which must have type `ty`.
    pub(super) fn plain_argument(&mut self, arguments: &mut &'s str, ty: Type) -> Read<Value> {
        let argument = typed(arguments).filter(|&(written, _)| self.spells(written, ty));
        let (_, text) = self.fitting(argument)?;
        let (value, rest) = split(text, b',').unwrap_or((text, " "));
        *arguments = self.fitting(rest.strip_prefix(' '))?;
        self.plain_value(value, ty)
    }

    fn plain_phi(&mut self, mut entries: &'s str) -> Read<Value> {
        let ty = self.lifter.object;
        self.begin_phi()?;
        loop {
            let entry = entries.strip_prefix(" [ ").and_then(|entry| split(entry, b','));
            let (value, rest) = self.fitting(entry)?;
            let label = rest.strip_prefix(' ').and_then(|label| split(label, b' '));
            let (label, rest) = self.fitting(label)?;
            let (value, from) = (self.plain_value(value, ty)?, self.plain_block(label));
            self.add_incoming(from, value);
            if rest == "]" {
                return Ok(self.end_phi(ty));
            }
            entries = self.fitting(rest.strip_prefix("],"))?;
        }
    }

    fn plain_fork(&mut self, text: &'s str) -> Read {
        let parts = || {
            let (condition, rest) = split(text.strip_prefix("br i1 ")?, b',')?;
            let (yes, rest) = split(rest.strip_prefix(" label ")?, b',')?;
            Some((condition, [yes, rest.strip_prefix(" label ")?]))
        };
        let (condition, labels) = self.fitting(parts())?;
        let condition = self.plain_value(condition, Type::I1)?;
        let targets = labels.map(|label| self.plain_block(label));
        self.append(Op::CondBr(targets), &[condition], &[]);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::super::{Lexing, Reader, Tokens};
    use crate::llvm::tests::{lower, programs};
    use outlive_ir::Module;

    /// What the short cut, the usual way and the two together make of `text`.
    fn readings(text: &str) -> [Option<String>; 3] {
        let (tokens, original, mut reader) =
            (Tokens::new(""), Module::default(), Reader::default());
        let common = tokens.common();
        let [plain, exact] = [Lexing::Plain, Lexing::Exact]
            .map(|lexing| reader.read_as(lexing, &original, &common, text, ""));
        let both = reader.read_version_of(&original, &common, text, "");
        [plain, exact, both].map(|module| Some(module.ok()?.to_string()))
    }

    #[test]
    fn generated_programs_take_the_short_cut_and_read_the_same() {
        for text in programs(0..300, 120).iter().map(lower) {
            let [plain, exact, _] = readings(&text);
            assert!(plain.is_some() && plain == exact, "{text}");
        }
    }

    #[test]
    fn any_other_text_reads_as_it_would_without_the_short_cut() {
        let edits = [
            ("(ptr %", "(ptr noundef %"),
            ("(ptr %", "(i64 %"),
            ("(ptr %", "(ptr null, ptr %"),
            ("call ptr @", "call void @"),
            ("()\n", "() nounwind\n"),
            (")\n", ") ; (ptr null)\n"),
            (" !0\n", " !0, !dbg !1\n"),
            (")\n", "), !clang.imprecise_release !0\n"),
            ("\n", "\r\n"),
            (" ], [ ", "],["),
            (", label %", ", label  %"),
            ("br i1 %", "br i1 -"),
            ("ptr null", "ptr undef"),
            ("load ptr, ptr @g", "load ptr, ptr @w"),
            ("@llvm.objc.retain(", "@llvm.objc.retainBlock("),
            ("[ null, %bb", "[ null, %bb1"),
        ];
        for text in programs(0..40, 60).iter().map(lower) {
            let (declarations, code) = text.split_at(text.find("define").unwrap());
            for (old, new) in edits {
                let text = format!("{declarations}{}", code.replacen(old, new, 2));
                let [_, exact, both] = readings(&text);
                assert_eq!(exact, both, "{text}");
            }
        }
    }
}
