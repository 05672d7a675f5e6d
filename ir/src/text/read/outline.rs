//! The first reading of a file: what it declares, and where each body starts. Bodies are read
//! afterwards, so they may use what is declared further down.

use super::cursor::{Cursor, Read, Token, invalid};
use super::declarations::Declarations;
use super::type_syntax::TypeExpr;
use crate::text::spelling::Spelled;
use crate::{Effects, GlobalEffects, ParamEffects, Reach, Stage};

pub(super) struct FunctionItem<'s> {
    pub(super) name: &'s str,
    pub(super) line: u32,
    pub(super) has_ownership: bool,
    pub(super) effects: Effects,
    pub(super) ty: TypeExpr<'s>,
    /// At the first block's label.
    pub(super) body: Option<Cursor<'s>>,
}

pub(super) struct GlobalItem<'s> {
    pub(super) name: &'s str,
    pub(super) line: u32,
    pub(super) is_let: bool,
    pub(super) is_private: bool,
    pub(super) ty: TypeExpr<'s>,
}

#[derive(Default)]
pub(super) struct Outline<'s> {
    pub(super) stage: Stage,
    pub(super) declarations: Declarations<'s>,
    pub(super) globals: Vec<GlobalItem<'s>>,
    pub(super) functions: Vec<FunctionItem<'s>>,
    /// The text of every top-level item.
    pub(super) items: Vec<&'s str>,
}

/// The most parameters that an effects list may number.
const MAX_PARAMS: usize = 1 << 12;

impl<'s> Outline<'s> {
    pub(super) fn read(source: &'s str) -> Read<Outline<'s>> {
        let mut outline = Outline::default();
        let cursor = &mut Cursor::new(source);
        while cursor.token != Token::End {
            let start = cursor.offset();
            match cursor.text {
                "sil" => outline.functions.push(function(cursor)?),
                "sil_global" => outline.globals.push(global(cursor)?),
                "sil_stage" => {
                    cursor.advance();
                    outline.stage = match cursor.text {
                        "raw" => Stage::Raw,
                        "canonical" | "lowered" => Stage::Canonical,
                        _ => return cursor.expected("`raw` or `canonical`"),
                    };
                    cursor.advance();
                }
                // Tables and debug scopes, which execution does not depend on.
                word if word.starts_with("sil_") => {
                    cursor.advance();
                    cursor.skip_statement()?;
                }
                _ => outline.declarations.read(cursor)?,
            }
            outline.items.push(cursor.since(start));
        }
        Ok(outline)
    }
}

/// The linkage and the first word of each bracketed attribute.
fn header_words<'s>(cursor: &mut Cursor<'s>) -> Read<Vec<&'s str>> {
    cursor.advance();
    let mut words = Vec::new();
    if cursor.token == Token::Word {
        words.push(cursor.advance());
    }
    while cursor.at("[") {
        words.push(cursor.peek().text);
        cursor.skip_group()?;
    }
    Ok(words)
}

fn name_and_type<'s>(cursor: &mut Cursor<'s>) -> Read<(&'s str, TypeExpr<'s>)> {
    let name = cursor.symbol()?;
    cursor.expect(":")?;
    cursor.expect("$")?;
    Ok((name, cursor.type_expr()?))
}

fn global<'s>(cursor: &mut Cursor<'s>) -> Read<GlobalItem<'s>> {
    let line = cursor.line;
    let words = header_words(cursor)?;
    let (name, ty) = name_and_type(cursor)?;
    if cursor.eat("=") {
        cursor.skip_group()?;
    }
    let (is_let, is_private) = (words.contains(&"let"), words.contains(&"private"));
    Ok(GlobalItem { name, line, is_let, is_private, ty })
}

fn function<'s>(cursor: &mut Cursor<'s>) -> Read<FunctionItem<'s>> {
    let line = cursor.line;
    let words = header_words(cursor)?;
    let (name, ty) = name_and_type(cursor)?;
    let (mut effects, mut body) = (Effects::Unknown, None);
    if cursor.at("{") {
        let mut inside = cursor.peek();
        cursor.skip_group()?;
        effects = effects_list(&mut inside)?;
        body = (!inside.at("}")).then_some(inside);
    }
    for word in &words {
        match *word {
            "readnone" => effects = Effects::ReadNone,
            "readonly" => effects = Effects::ReadOnly,
            "releasenone" => effects = Effects::ReleaseNone,
            _ => {}
        }
    }
    Ok(FunctionItem { name, line, has_ownership: words.contains(&"ossa"), effects, ty, body })
}

/// Without a `[global: ...]` line a list says only what escapes, and any side effect is possible.
fn effects_list(cursor: &mut Cursor) -> Read<Effects> {
    let (mut params, mut global) = (Vec::new(), None);
    while cursor.eat("[") {
        if cursor.eat_pair("global", ":") {
            global = Some(global_effects(cursor)?);
            continue;
        }
        let position = cursor.take(Token::Value, "`global` or a parameter such as `%0`")?;
        let Some(index) = position[1..].parse::<usize>().ok().filter(|&index| index < MAX_PARAMS)
        else {
            return invalid(cursor.line, format!("`{position}` is no parameter's position"));
        };
        cursor.expect(":")?;
        params.resize(params.len().max(index + 1), ParamEffects::default());
        cursor.list("]", |cursor| param_effect(cursor, &mut params[index]))?;
    }
    Ok(global.map_or(Effects::Unknown, |global| Effects::Listed { params, global }))
}

fn global_effects(cursor: &mut Cursor) -> Read<GlobalEffects> {
    let mut effects = GlobalEffects::default();
    cursor.list("]", |cursor| {
        *match cursor.text {
            "read" => &mut effects.read,
            "write" => &mut effects.write,
            "copy" => &mut effects.copy,
            "destroy" => &mut effects.destroy,
            "allocate" => &mut effects.allocate,
            "deinit_barrier" => &mut effects.deinit_barrier,
            _ => return cursor.expected("an effect"),
        } = true;
        Ok(cursor.advance())
    })?;
    Ok(effects)
}

fn param_effect(cursor: &mut Cursor, effects: &mut ParamEffects) -> Read<()> {
    let (line, effect) = (cursor.line, cursor.take(Token::Word, "an effect")?);
    cursor.eat("!");
    let start = cursor.offset();
    while !matches!(cursor.text, "," | "]" | "") {
        cursor.advance();
    }
    let reach = Reach::from_word(cursor.since(start)).unwrap_or(Reach::Part);
    match effect {
        "noescape" => effects.no_escape |= reach == Reach::Everything,
        "escape" => {}
        "read" => effects.read = reach,
        "write" => effects.write = reach,
        "copy" => effects.copy = reach,
        "destroy" => effects.destroy = reach,
        _ => return invalid(line, format!("`{effect}` is no effect")),
    }
    Ok(())
}
