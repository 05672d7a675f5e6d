//! The syntax of each instruction that does not end a block.

use super::body::{BodyReader, Values};
use super::cursor::{Read, Token, invalid, unsupported};
use crate::{Counted, IntOp, LoadKind, Op, StoreKind, Type, Value, sign_extend};
use smallvec::smallvec;

/// The instructions that are written as their name and one operand.
fn unary(opcode: &str) -> Option<Op> {
    Some(match opcode {
        "copy_value" | "explicit_copy_value" => Op::CopyValue,
        "end_borrow" => Op::EndBorrow,
        "end_lifetime" => Op::EndLifetime,
        "extend_lifetime" => Op::ExtendLifetime,
        "fix_lifetime" => Op::FixLifetime,
        "debug_value" => Op::DebugValue,
        "destructure_struct" | "destructure_tuple" => Op::Destructure,
        "dealloc_stack" => Op::DeallocStack,
        "dealloc_ref" => Op::DeallocRef,
        "load_borrow" => Op::LoadBorrow,
        "destroy_addr" => Op::DestroyAddr,
        "end_access" => Op::EndAccess,
        _ => return None,
    })
}

impl BodyReader<'_, '_, '_> {
    /// Reads what follows the opcode, and gives the results.
    pub(super) fn instruction(&mut self) -> Read<Values> {
        if let Some(op) = unary(self.opcode) {
            self.flags(|_| ())?;
            return self.on_operand(op);
        }
        match self.opcode {
            "integer_literal" => self.integer_literal(),
            "function_ref" => {
                let name = self.cursor.symbol()?;
                let ty = self.type_after(":")?;
                match self.symbols.functions.get(name) {
                    Some(&id) => self.typed(Op::FunctionRef(id), &[], ty),
                    None => invalid(self.line, format!("there is no function `@{name}`")),
                }
            }
            "global_addr" => {
                let name = self.cursor.symbol()?;
                let ty = self.type_after(":")?;
                match self.symbols.globals.get(name) {
                    Some(Ok(id)) => self.typed(Op::GlobalAddr(*id), &[], ty),
                    Some(Err(what)) => unsupported(self.line, &what.construct),
                    None => invalid(self.line, format!("there is no global `@{name}`")),
                }
            }
            "metatype" => self.of_type(Op::Metatype),
            "builtin" => self.builtin(),
            "cond_fail" => {
                let condition = self.operand_or_undef(Some(Type::I1))?;
                if self.cursor.at(",") && self.cursor.peek().token == Token::String {
                    self.cursor.advance();
                    self.cursor.advance();
                }
                self.plain(Op::CondFail, &[condition])
            }

            "struct" | "tuple" => self.aggregate(),
            "struct_extract" | "tuple_extract" => self.project(Op::Extract),
            "enum" => {
                let ty = self.sil_type()?;
                self.cursor.expect(",")?;
                let case = self.member(ty)?;
                let mut payload = Values::new();
                if self.types().members(ty)[case as usize].has_payload {
                    payload.push(self.operand_after(",")?);
                }
                self.typed(Op::Enum(case), &payload, ty)
            }
            "unchecked_enum_data" => self.project(Op::EnumData),
            "select_enum" => self.select_enum(),
            "unchecked_ref_cast" => self.conversion(Op::RefCast),
            "upcast" => self.conversion(Op::Upcast),
            "ref_to_raw_pointer" => self.conversion(Op::RefToRawPointer),

            "move_value" => {
                let lexical = self.flag("lexical")?;
                self.on_operand(Op::MoveValue { lexical })
            }
            "begin_borrow" => {
                let lexical = self.flag("lexical")?;
                self.on_operand(Op::BeginBorrow { lexical })
            }
            "borrowed" => {
                let phi = self.operand()?;
                self.cursor.expect("from")?;
                self.cursor.skip_group()?;
                Ok(smallvec![phi])
            }
            "destroy_value" => self.counting(Op::DestroyValue),
            "strong_retain" => self.counting(Op::Retain(Counted::Reference)),
            "retain_value" => self.counting(Op::Retain(Counted::Value)),
            "strong_release" => self.counting(Op::Release(Counted::Reference)),
            "release_value" => self.counting(Op::Release(Counted::Value)),

            "alloc_stack" => {
                let op = self.flags(|flags| Op::AllocStack {
                    lexical: flags.take("lexical"),
                    dynamic_lifetime: flags.take("dynamic_lifetime"),
                })?;
                let ty = self.sil_type()?;
                self.typed(op, &[], ty.address())
            }
            "alloc_ref" => self.of_type(Op::AllocRef),
            "alloc_box" => {
                self.flags(|flags| flags.take("dynamic_lifetime") | flags.take("reflection"))?;
                self.of_type(Op::AllocBox)
            }
            "dealloc_box" => self.counting(Op::DeallocBox),
            "dealloc_partial_ref" => self.on_two_operands(Op::DeallocPartialRef),
            "project_box" => self.project(|_| Op::ProjectBox),
            "ref_element_addr" => {
                let immutable = self.flag("immutable")?;
                self.project(|field| Op::RefElementAddr { field, immutable })
            }
            "struct_element_addr" | "tuple_element_addr" => self.project(Op::ElementAddr),
            "index_addr" => self.on_two_operands(Op::IndexAddr),

            "load" => {
                let kind = self.flags(|flags| flags.take_spelled())?;
                self.on_operand(Op::Load(kind.unwrap_or(LoadKind::Plain)))
            }
            "load_weak" => {
                let take = self.flag("take")?;
                self.on_operand(Op::LoadWeak { take })
            }
            "store" | "store_borrow" | "store_weak" | "assign" => self.store(),
            "copy_addr" | "explicit_copy_addr" => {
                let take = self.flag("take")?;
                let source = self.value_name()?;
                self.cursor.expect("to")?;
                let init = self.flag("init")?;
                let destination = self.operand()?;
                let source = self.value(source, Some(self.body.ty(destination)))?;
                self.plain(Op::CopyAddr { take, init }, &[source, destination])
            }
            "begin_access" => match self
                .flags(|flags| flags.take_spelled().zip(flags.take_spelled()))?
            {
                Some((kind, enforcement)) => self.on_operand(Op::BeginAccess { kind, enforcement }),
                None => self.cursor.expected("an access kind and an enforcement"),
            },
            "mark_uninitialized" => match self.flags(|flags| flags.take_spelled())? {
                Some(kind) => self.on_operand(Op::MarkUninitialized(kind)),
                None => self.cursor.expected("a kind such as `[var]`"),
            },

            "apply" => {
                let args = self.call()?;
                self.plain(Op::Apply, &args)
            }
            _ => self.terminator().map(|()| Values::new()),
        }
    }

    pub(super) fn plain(&mut self, op: Op, args: &[Value]) -> Read<Values> {
        let inst = self.emit(op, args, None)?;
        Ok(self.body[inst].results().collect())
    }

    pub(super) fn typed(&mut self, op: Op, args: &[Value], result: Type) -> Read<Values> {
        let inst = self.emit(op, args, Some(result))?;
        Ok(self.body[inst].results().collect())
    }

    fn on_operand(&mut self, op: Op) -> Read<Values> {
        let operand = self.operand()?;
        self.plain(op, &[operand])
    }

    fn on_two_operands(&mut self, op: Op) -> Read<Values> {
        self.flags(|_| ())?;
        let operands = [self.operand()?, self.operand_after(",")?];
        self.plain(op, &operands)
    }

    fn counting(&mut self, op: Op) -> Read<Values> {
        self.flags(|flags| {
            flags.take("nonatomic") | flags.take("dead_end") | flags.take("poison")
        })?;
        self.on_operand(op)
    }

    fn of_type(&mut self, op: Op) -> Read<Values> {
        self.flags(|_| ())?;
        let ty = self.sil_type()?;
        self.typed(op, &[], ty)
    }

    fn project(&mut self, op: impl FnOnce(u32) -> Op) -> Read<Values> {
        let (owner, index) = self.projection()?;
        self.plain(op(index), &[owner])
    }

    fn conversion(&mut self, op: Op) -> Read<Values> {
        let operand = self.operand()?;
        let ty = self.type_after("to")?;
        self.typed(op, &[operand], ty)
    }

    fn integer_literal(&mut self) -> Read<Values> {
        let ty = self.sil_type()?;
        self.cursor.expect(",")?;
        let text = self.cursor.take(Token::Number, "an integer")?.replace('_', "");
        let digits = text.trim_start_matches('-');
        let magnitude = match digits.split_at_checked(2) {
            Some(("0x", digits)) => u64::from_str_radix(digits, 16),
            Some(("0o", digits)) => u64::from_str_radix(digits, 8),
            Some(("0b", digits)) => u64::from_str_radix(digits, 2),
            _ => digits.parse(),
        };
        let Ok(magnitude) = magnitude else {
            return invalid(self.line, format!("`{text}` is no integer of up to 64 bits"));
        };
        let value = if text.starts_with('-') { magnitude.wrapping_neg() } else { magnitude };
        let bits = self.types().int_bits(ty).unwrap_or(64);
        self.typed(Op::IntegerLiteral(sign_extend(value, bits)), &[], ty)
    }

    fn builtin(&mut self) -> Read<Values> {
        let name = self.cursor.take(Token::String, "the builtin's name")?.trim_matches('"');
        // The operand types follow the name, each after an underscore and with a capital.
        let is_type = |at: &usize| name[at + 1..].starts_with(|c: char| c.is_ascii_uppercase());
        let end = name.match_indices('_').map(|(at, _)| at).find(is_type).unwrap_or(name.len());
        let name = name[..end].trim_end_matches("OrBitCast");
        let Some(&op) = IntOp::ALL.iter().find(|op| op.name() == name) else {
            return unsupported(self.line, format!("builtin {name}"));
        };
        let args = self.operands()?;
        let ty = self.type_after(":")?;
        self.typed(Op::Int(op), &args, ty)
    }

    fn aggregate(&mut self) -> Read<Values> {
        if self.opcode == "tuple" && self.cursor.at("(") {
            let elements = self.operands()?;
            let types: Vec<Type> = elements.iter().map(|&value| self.body.ty(value)).collect();
            let ty = self.resolver.tuple(&types, self.line)?;
            return self.typed(Op::Aggregate, &elements, ty);
        }
        let ty = self.sil_type()?;
        self.cursor.expect("(")?;
        let mut index = 0;
        let members = self.list(")", |reader| {
            index += 1;
            reader.operand_or_undef(reader.types().members(ty).get(index - 1).map(|m| m.ty))
        })?;
        self.typed(Op::Aggregate, &members, ty)
    }

    fn select_enum(&mut self) -> Read<Values> {
        let subject = self.operand()?;
        let (mut cases, mut choices) = (Vec::new(), Vec::new());
        while self.cursor.eat_pair(",", "case") {
            cases.push(self.member(self.body.ty(subject))?);
            self.cursor.expect(":")?;
            choices.push(self.value_name()?);
        }
        if self.cursor.eat_pair(",", "default") {
            choices.push(self.value_name()?);
        }
        let ty = self.type_after(":")?;
        let mut args: Values = smallvec![subject];
        for name in choices {
            args.push(self.value(name, Some(ty))?);
        }
        self.typed(Op::SelectEnum(cases.into()), &args, ty)
    }

    fn store(&mut self) -> Read<Values> {
        let name = self.value_name()?;
        self.cursor.expect("to")?;
        let opcode = self.opcode;
        let op = self.flags(|flags| match opcode {
            "store" => Op::Store(flags.take_spelled().unwrap_or(StoreKind::Plain)),
            "store_weak" => Op::StoreWeak { init: flags.take("init") },
            "store_borrow" => Op::StoreBorrow,
            // Definite initialization qualifies an `assign`, and a later pass makes it this store.
            _ if flags.take("init") => Op::Store(StoreKind::Init),
            _ if flags.take("reassign") | flags.take("reinit") => Op::Store(StoreKind::Assign),
            _ => Op::Assign,
        })?;
        let address = self.operand()?;
        let content = match *self.types().kind(self.body.ty(address)) {
            crate::TypeKind::Weak(optional) => optional,
            _ => self.body.ty(address).object(),
        };
        let value = self.value(name, Some(content))?;
        let is_trivial_assign =
            opcode == "assign" && op != Op::Assign && self.types().is_trivial(content);
        let op = if is_trivial_assign { Op::Store(StoreKind::Trivial) } else { op };
        self.plain(op, &[value, address])
    }

    /// `%callee(%arguments) : $T`, as the callee followed by the arguments.
    fn call(&mut self) -> Read<Values> {
        self.flags(|_| ())?;
        let callee = self.value_name()?;
        if self.cursor.at("<") {
            return unsupported(self.line, "generic function");
        }
        self.cursor.expect("(")?;
        let names = self.cursor.list(")", |cursor| match cursor.at("undef") {
            true => Ok(cursor.advance()),
            false => cursor.take(Token::Value, "a value"),
        })?;
        let ty = self.type_after(":")?;
        let callee = self.value(callee, Some(ty))?;
        self.check_type(self.body.ty(callee), ty)?;
        let mut args: Values = smallvec![callee];
        for (index, name) in names.into_iter().enumerate() {
            let param =
                self.types().signature(ty).and_then(|signature| signature.params.get(index));
            args.push(self.value(name, param.map(|param| param.ty))?);
        }
        Ok(args)
    }
}
