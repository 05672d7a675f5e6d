//! The Swift declarations in a SIL file. Only what decides a layout is kept.

use super::cursor::{Cursor, Read, Token, invalid};
use super::type_syntax::{Generics, Shape, TypeExpr};
use crate::text::MAX_NESTING;
use rustc_hash::FxHashMap;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum NominalKind {
    Struct,
    Enum,
    Class,
    Protocol,
    /// Its one inherited type is what it stands for.
    Alias,
}

#[derive(Debug)]
pub(super) struct Nominal<'s> {
    pub(super) kind: NominalKind,
    pub(super) line: u32,
    pub(super) is_eager_move: bool,
    pub(super) generics: Generics<'s>,
    pub(super) inherited: Vec<TypeExpr<'s>>,
    pub(super) members: Vec<StoredMember<'s>>,
}

/// A stored property or an enum case.
#[derive(Debug)]
pub(super) struct StoredMember<'s> {
    pub(super) name: &'s str,
    pub(super) ty: Option<TypeExpr<'s>>,
    pub(super) is_let: bool,
    pub(super) is_indirect: bool,
}

/// The declared types, by dotted path.
#[derive(Debug, Default)]
pub(super) struct Declarations<'s> {
    pub(super) nominals: FxHashMap<String, Nominal<'s>>,
}

#[derive(Default)]
struct Modifiers {
    has_storage: bool,
    is_eager_move: bool,
    is_static: bool,
    is_indirect: bool,
    storage: Option<&'static str>,
}

#[rustfmt::skip]
const MODIFIERS: &[&str] = &[
    "public", "private", "internal", "fileprivate", "open", "package", "final", "static",
    "override", "required", "convenience", "mutating", "nonmutating", "lazy", "weak", "unowned",
    "indirect", "dynamic", "optional", "prefix", "postfix", "infix", "nonisolated", "isolated",
    "distributed", "consuming", "borrowing", "__consuming", "_const",
];

#[rustfmt::skip]
const WITHOUT_LAYOUT: &[&str] = &[
    "func", "init", "deinit", "subscript", "import", "operator", "precedencegroup", "macro",
    "associatedtype", "var", "let",
];

impl<'s> Declarations<'s> {
    /// Reads one top-level declaration.
    pub(super) fn read(&mut self, cursor: &mut Cursor<'s>) -> Read<()> {
        self.declaration(cursor, "", &mut Vec::new(), 0)
    }

    fn declaration(
        &mut self,
        cursor: &mut Cursor<'s>,
        scope: &str,
        members: &mut Vec<StoredMember<'s>>,
        depth: usize,
    ) -> Read<()> {
        let modifiers = modifiers(cursor)?;
        let kind = match cursor.text {
            "struct" => NominalKind::Struct,
            "enum" => NominalKind::Enum,
            "class" | "actor" => NominalKind::Class,
            "protocol" => NominalKind::Protocol,
            "typealias" => NominalKind::Alias,
            "extension" => {
                cursor.advance();
                let extended = cursor.type_expr()?.path().unwrap_or_default();
                while !cursor.at("{") && cursor.token != Token::End {
                    cursor.skip_group()?;
                }
                return self.members(cursor, &extended, depth).map(drop);
            }
            "case" if depth > 0 => return cases(cursor, &modifiers, members),
            "var" | "let" if depth > 0 => return property(cursor, &modifiers, members),
            word if depth > 0 || WITHOUT_LAYOUT.contains(&word) => {
                cursor.advance();
                return cursor.skip_statement();
            }
            _ => return cursor.unexpected("a declaration"),
        };
        let line = cursor.line;
        cursor.advance();
        let name = cursor.name()?;
        let path = if scope.is_empty() { name.to_owned() } else { format!("{scope}.{name}") };
        let mut generics = cursor.generics(0)?;
        let mut inherited = Vec::new();
        let mut more = cursor.eat(if kind == NominalKind::Alias { "=" } else { ":" });
        while more {
            inherited.push(cursor.type_expr()?);
            more = cursor.eat(",");
        }
        cursor.where_clause(&mut generics, 0)?;
        let mut members = match kind {
            NominalKind::Alias => Vec::new(),
            _ => self.members(cursor, &path, depth)?,
        };
        members.iter_mut().for_each(|case| case.is_indirect |= modifiers.is_indirect);
        // An alias of another module's type prints as an alias of itself.
        if kind == NominalKind::Alias
            && inherited.first().and_then(TypeExpr::path).is_some_and(|target| target == name)
        {
            return Ok(());
        }
        // Constrained extensions may each give an alias of the same name, and private types of
        // different files may share one.
        let nominal = Nominal {
            kind,
            line,
            is_eager_move: modifiers.is_eager_move,
            generics,
            inherited,
            members,
        };
        self.nominals.entry(path).or_insert(nominal);
        Ok(())
    }

    fn members(
        &mut self,
        cursor: &mut Cursor<'s>,
        scope: &str,
        depth: usize,
    ) -> Read<Vec<StoredMember<'s>>> {
        let line = cursor.line;
        if depth >= MAX_NESTING {
            return invalid(line, format!("declarations nest more than {MAX_NESTING} deep"));
        }
        cursor.expect("{")?;
        let mut members = Vec::new();
        while !cursor.eat("}") {
            if cursor.token == Token::End {
                return invalid(line, "this `{` is never closed");
            }
            if !cursor.eat(";") {
                self.declaration(cursor, scope, &mut members, depth + 1)?;
            }
        }
        Ok(members)
    }
}

fn modifiers(cursor: &mut Cursor) -> Read<Modifiers> {
    let mut modifiers = Modifiers::default();
    loop {
        let is_class_member = cursor.at("class") && {
            let next = cursor.peek().text;
            WITHOUT_LAYOUT.contains(&next) || MODIFIERS.contains(&next)
        };
        if !is_class_member && cursor.token != Token::At && !MODIFIERS.contains(&cursor.text) {
            return Ok(modifiers);
        }
        match cursor.attribute()? {
            "@_hasStorage" => modifiers.has_storage = true,
            "@_eagerMove" => modifiers.is_eager_move = true,
            "static" | "class" => modifiers.is_static = true,
            "indirect" => modifiers.is_indirect = true,
            "weak" => modifiers.storage = Some("@sil_weak"),
            "unowned" | "unowned(safe)" => modifiers.storage = Some("@sil_unowned"),
            "unowned(unsafe)" => modifiers.storage = Some("@sil_unmanaged"),
            // A property wrapper's generic arguments or qualified name.
            _ if cursor.is_adjacent() && matches!(cursor.text, "<" | ".") => {
                while cursor.is_adjacent() && cursor.token != Token::End {
                    if cursor.type_arguments(0)?.is_empty() {
                        cursor.skip_group()?;
                    }
                }
            }
            _ => {}
        }
    }
}

fn cases<'s>(
    cursor: &mut Cursor<'s>,
    modifiers: &Modifiers,
    members: &mut Vec<StoredMember<'s>>,
) -> Read<()> {
    loop {
        cursor.advance();
        let name = cursor.name()?;
        let ty = if cursor.at("(") { Some(cursor.type_expr()?) } else { None };
        let is_indirect = modifiers.is_indirect;
        members.push(StoredMember { name, ty, is_let: false, is_indirect });
        if cursor.eat("=") {
            while !cursor.starts_line() && !matches!(cursor.text, "," | ";" | "}") {
                cursor.skip_group()?;
            }
        }
        if !cursor.at(",") {
            return Ok(());
        }
    }
}

fn property<'s>(
    cursor: &mut Cursor<'s>,
    modifiers: &Modifiers,
    members: &mut Vec<StoredMember<'s>>,
) -> Read<()> {
    let is_let = cursor.advance() == "let";
    let mut more = !modifiers.is_static;
    while more {
        let name = cursor.name()?;
        let mut ty = match cursor.eat(":") {
            true => cursor.type_expr()?,
            false => Shape::Other("property without a written type").into(),
        };
        ty.attributes.extend(modifiers.storage);
        if modifiers.has_storage || !cursor.at("{") {
            members.push(StoredMember { name, ty: Some(ty), is_let, is_indirect: false });
        }
        more = cursor.eat(",");
    }
    cursor.skip_statement()
}
