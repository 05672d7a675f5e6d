//! Many programs in one file, and the way back.
//!
//! Each program's functions and globals get a suffix, and so do the types of each distinct
//! [`Decls`] if there are several. The suffixes survive inside the mangled names of
//! functions that a pass derives, so every item of the output can be given back to its program.

use super::print::{Shared, Style, Suffixes, write_group, write_header};
use super::{ParseError, Syntax, parse, read};
use crate::{Decls, Function, Module};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Aliases for types pay for their declarations once this many programs share them.
const PROGRAMS_PER_ALIAS: usize = 16;

/// Programs of one stage and dialect as a single SIL file.
#[derive(Clone, Debug)]
pub struct Batch {
    text: String,
    header: String,
    /// Occurs in none of the programs' names. A suffix is this, a letter, a number and `_`.
    marker: String,
    /// For each program, the number of the group whose types it shares.
    groups: Vec<usize>,
    /// For each shared declaration, the programs that have it.
    sharers: Vec<Vec<usize>>,
}

/// The shared declarations of one group, each with its number, by name.
type Declared<'m> = FxHashMap<&'m str, Vec<(&'m Function, usize)>>;

impl Batch {
    /// Prints `programs`. A batch of one keeps its names.
    pub fn new<'m>(programs: impl IntoIterator<Item = &'m Module>, syntax: Syntax) -> Batch {
        Batch::print(programs.into_iter().collect(), Style { syntax, omits_types: false }, false)
    }

    /// [`Batch::new`] in the form that Swift 6.2 reads fastest: operands have no types, and programs
    /// share their equal declarations of functions and, if they are many, aliases for common types.
    pub fn brief<'m>(programs: impl IntoIterator<Item = &'m Module>) -> Batch {
        let style = Style { syntax: Syntax::Swift6_2, omits_types: true };
        Batch::print(programs.into_iter().collect(), style, true)
    }

    fn print(programs: Vec<&Module>, style: Style, is_brief: bool) -> Batch {
        let mut header = String::new();
        write_header(&mut header, programs.first().copied().unwrap_or(&Module::default()));
        let mut members: Vec<Vec<usize>> = Vec::new();
        let mut group_of = FxHashMap::default();
        let mut groups = Vec::new();
        for (index, program) in programs.iter().enumerate() {
            let group = *group_of.entry(Arc::as_ptr(&program.decls)).or_insert(members.len());
            members.resize(members.len().max(group + 1), Vec::new());
            members[group].push(index);
            groups.push(group);
        }
        let mut marker = "_Q".to_owned();
        let representatives = || members.iter().map(|members| programs[members[0]]);
        while representatives().any(|program| declares(&program.decls, &marker))
            || programs.iter().any(|program| defines(program, &marker))
        {
            marker.push('Q');
        }
        let mut batch = Batch { text: String::new(), header, marker, groups, sharers: Vec::new() };
        let mut text = batch.header.clone();
        let has_one_group = members.len() == 1;
        for (group, members) in members.iter().enumerate() {
            let (mut declared, mut modules) = (Declared::default(), Vec::new());
            for &index in members {
                let mut suffixes = Suffixes { own: batch.suffix('p', index), shared: Vec::new() };
                if is_brief && members.len() > 1 {
                    let functions = programs[index].functions.values();
                    suffixes.shared.extend(functions.map(|f| batch.share(f, index, &mut declared)));
                }
                modules.push((programs[index], suffixes));
            }
            let suffix = if has_one_group { String::new() } else { batch.suffix('t', group) };
            let has_aliases = is_brief && members.len() >= PROGRAMS_PER_ALIAS;
            let alias_prefix = has_aliases.then(|| batch.suffix('a', group));
            write_group(&mut text, &modules, &suffix, alias_prefix.as_deref(), style);
        }
        batch.text = text;
        batch
    }

    /// The declaration that `program` may share for `function`, if that has no body.
    fn share<'m>(
        &mut self,
        function: &'m Function,
        program: usize,
        declared: &mut Declared<'m>,
    ) -> Option<Shared> {
        if function.body().is_some() {
            return None;
        }
        let namesakes = declared.entry(&function.name).or_default();
        let known = namesakes.iter().find(|(other, _)| {
            other.signature == function.signature && other.effects == function.effects
        });
        let is_declared = known.is_some();
        let number = known.map_or(self.sharers.len(), |&(_, number)| number);
        if !is_declared {
            namesakes.push((function, number));
            self.sharers.push(Vec::new());
        }
        self.sharers[number].push(program);
        Some(Shared { suffix: self.suffix('s', number), is_declared })
    }

    /// The file to give to the compiler.
    pub fn text(&self) -> &str {
        &self.text
    }

    /// The index of the first program that `text`, such as a crash message, names a symbol of.
    pub fn program_named_in(&self, text: &str) -> Option<usize> {
        if self.groups.len() == 1 {
            return Some(0);
        }
        self.number_in(text, 'p').filter(|&index| index < self.groups.len())
    }

    /// Splits the compiler's output into one file for each program, under the original names.
    pub fn split_text(&self, output: &str) -> Result<Vec<String>, ParseError> {
        let items = read::items(output)?;
        let dialect = self.header.lines().next().filter(|line| line.starts_with("//"));
        let mut files =
            vec![dialect.map(|line| format!("{line}\n")).unwrap_or_default(); self.groups.len()];
        let mut members = vec![Vec::new(); self.groups.len()];
        self.groups.iter().enumerate().for_each(|(program, &group)| members[group].push(program));
        let everyone: Vec<usize> = (0..self.groups.len()).collect();
        // The compiler declares the aliases again, but does not use them.
        let alias = format!("typealias {}a", self.marker);
        for item in items.into_iter().filter(|item| !item.starts_with(&alias)) {
            let program = self.program_named_in(item);
            let among = |kind, lists| self.number_in(item, kind).and_then(|n| <[_]>::get(lists, n));
            let owners = match &program {
                Some(program) => std::slice::from_ref(program),
                None => {
                    among('s', &self.sharers).or_else(|| among('t', &members)).unwrap_or(&everyone)
                }
            };
            let item = self.without_suffixes(item);
            owners.iter().for_each(|&owner| files[owner].extend([&item, "\n\n"]));
        }
        Ok(files)
    }

    /// Reads the compiler's output as one module for each program. Lines count from the start of
    /// the program's [own file](Batch::split_text).
    pub fn split(&self, output: &str) -> Result<Vec<Result<Module, ParseError>>, ParseError> {
        Ok(self.split_text(output)?.iter().map(|file| parse(file)).collect())
    }

    /// `text` with the original names.
    pub fn without_suffixes(&self, text: &str) -> String {
        let (mut plain, mut copied) = (String::with_capacity(text.len()), 0);
        for (at, piece) in self.markers_in(text) {
            let suffix = ['p', 't', 's'].into_iter().find_map(|kind| split_suffix(piece, kind));
            if let Some((_, rest)) = suffix.filter(|_| at >= copied) {
                plain += &text[copied..at];
                copied = text.len() - rest.len();
            }
        }
        plain + &text[copied..]
    }

    /// The position of each marker in `text`, and all that follows it.
    fn markers_in<'t>(&self, text: &'t str) -> impl Iterator<Item = (usize, &'t str)> {
        // Of the marker's letters, this one is rare.
        let starts = text.match_indices('Q').filter_map(|(at, _)| at.checked_sub(1));
        starts.filter_map(|at| Some((at, text.get(at..)?.strip_prefix(&self.marker)?)))
    }

    fn suffix(&self, kind: char, number: usize) -> String {
        if self.groups.len() == 1 {
            String::new()
        } else {
            format!("{}{kind}{number}_", self.marker)
        }
    }

    fn number_in(&self, text: &str, kind: char) -> Option<usize> {
        self.markers_in(text).find_map(|(_, piece)| Some(split_suffix(piece, kind)?.0))
    }
}

/// The number in a suffix whose marker has been cut off, and what follows the suffix.
fn split_suffix(text: &str, kind: char) -> Option<(usize, &str)> {
    let text = text.strip_prefix(kind)?;
    let (number, rest) = text.split_at(text.bytes().take_while(u8::is_ascii_digit).count());
    Some((number.parse().ok()?, rest.strip_prefix('_')?))
}

fn declares(decls: &Decls, marker: &str) -> bool {
    let types = &decls.types;
    let members = types.iter().flat_map(|ty| types.members(ty)).map(|member| member.name.as_str());
    let globals = decls.globals.values().map(|global| global.name.as_str());
    let mut names = types.iter().map(|ty| types.name(ty)).chain(members).chain(globals);
    names.any(|name| name.contains(marker))
}

fn defines(program: &Module, marker: &str) -> bool {
    program.functions.values().any(|function| function.name.contains(marker))
}
