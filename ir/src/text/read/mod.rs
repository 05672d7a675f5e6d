//! The reader. It outlines the file first, then resolves signatures, then reads the bodies.

mod body;
mod cursor;
mod declarations;
mod instructions;
mod operands;
mod outline;
mod resolve;
mod terminators;
mod type_syntax;

use super::spelling::{DIALECT_COMMENT, Spelled};
use super::{MAX_FILE_SIZE, ParseError};
use crate::{
    Definition, Dialect, FuncId, Function, Global, GlobalId, Module, Signature, Type, Unsupported,
};
use body::BodyReader;
use cranelift_entity::EntityRef;
use cursor::{Cursor, Read, Stop, Token, invalid};
use outline::Outline;
use resolve::{Resolver, Scope};
use rustc_hash::{FxHashMap, FxHasher};
use std::hash::{Hash, Hasher};
use std::sync::Arc;

/// Reads a module.
///
/// A function that holds something outside the subset becomes [`Definition::Unsupported`], and the
/// rest of the file is still read. Each instruction's types are checked, but nothing that
/// [`verify`](crate::verify) checks beyond that.
pub fn parse(text: &str) -> Result<Module, ParseError> {
    module(text).map_err(|stop| stop.into_error())
}

/// The text of each top-level item, without the comments between them.
pub(super) fn items(text: &str) -> Result<Vec<&str>, ParseError> {
    outline(text).map(|outline| outline.items).map_err(|stop| stop.into_error())
}

/// What the names with an `@` stand for.
#[derive(Default)]
struct Symbols<'s> {
    functions: FxHashMap<&'s str, FuncId>,
    globals: FxHashMap<&'s str, Result<GlobalId, Unsupported>>,
}

fn outline(text: &str) -> Read<Outline<'_>> {
    if text.len() > MAX_FILE_SIZE {
        return invalid(1, format!("the file is larger than {MAX_FILE_SIZE} bytes"));
    }
    Outline::read(text)
}

fn module(text: &str) -> Read<Module> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let outline = outline(text)?;
    let mut resolver = Resolver::new(&outline.declarations);
    let mut symbols = Symbols::default();
    let scope = Scope::default();

    for item in &outline.globals {
        let id = supported(resolver.resolve(&item.ty, &scope, item.line))?.map(|ty| {
            let (is_let, is_private) = (item.is_let, item.is_private);
            resolver.decls.globals.push(Global { is_let, is_private, ..Global::new(item.name, ty) })
        });
        if symbols.globals.insert(item.name, id).is_some() {
            return invalid(item.line, format!("global `@{}` is declared twice", item.name));
        }
    }
    for (index, item) in outline.functions.iter().enumerate() {
        if symbols.functions.insert(item.name, FuncId::new(index)).is_some() {
            return invalid(item.line, format!("function `@{}` is declared twice", item.name));
        }
    }

    let mut module = Module { stage: outline.stage, dialect: dialect(text)?, ..Module::default() };
    for item in &outline.functions {
        let ty = supported(resolver.resolve(&item.ty, &scope, item.line))?;
        let types = &resolver.decls.types;
        let signature = match ty {
            Ok(ty) => match types.signature(ty) {
                Some(signature) => signature.clone(),
                None => {
                    return invalid(item.line, format!("`@{}` needs a function type", item.name));
                }
            },
            Err(_) => Signature::new(Vec::new(), Type::UNIT),
        };
        let mut function = Function::external(item.name, signature, types);
        (function.effects, function.line) = (item.effects.clone(), item.line);
        if let Some(cursor) = item.body.clone() {
            let reader = BodyReader::new(
                cursor.clone(),
                &mut resolver,
                &symbols,
                &scope,
                item.has_ownership,
            );
            let body = match ty {
                Ok(_) => supported(reader.read())?,
                Err(construct) => Err(construct),
            };
            function.definition = match body {
                Ok(body) => Definition::Body(body),
                Err(what) => {
                    Definition::Unsupported(Unsupported { digest: digest(cursor), ..what })
                }
            };
        }
        module.add(function);
    }
    module.decls = Arc::new(resolver.decls);
    Ok(module)
}

/// Tells what is merely outside the subset from what is wrong.
fn supported<T>(result: Read<T>) -> Read<Result<T, Unsupported>> {
    match result.map_err(|stop| *stop) {
        Ok(value) => Ok(Ok(value)),
        Err(Stop::Unsupported(construct)) => Ok(Err(construct)),
        Err(stop) => Err(Box::new(stop)),
    }
}

/// A hash of the tokens up to the `}` that closes the function.
fn digest(mut cursor: Cursor) -> u64 {
    let mut hasher = FxHasher::default();
    let mut depth = 1;
    while depth > 0 && cursor.token != Token::End {
        match cursor.advance() {
            "{" => depth += 1,
            "}" => depth -= 1,
            // Its identifier is new on every run of the compiler.
            "@opened" => _ = cursor.skip_group(),
            "," if cursor.at("loc") || cursor.at("scope") => _ = cursor.skip_statement(),
            token => token.hash(&mut hasher),
        }
    }
    hasher.finish()
}

fn dialect(text: &str) -> Read<Dialect> {
    for (line, number) in text.lines().zip(1..) {
        if let Some(name) = line.trim_start().strip_prefix(DIALECT_COMMENT).map(str::trim) {
            let unknown = || invalid(number, format!("`{name}` is no dialect: use objc or shader"));
            return Dialect::from_word(name).map_or_else(unknown, Ok);
        }
    }
    Ok(Dialect::Swift)
}
