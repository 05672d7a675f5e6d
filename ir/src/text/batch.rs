//! Many programs in one file, and the way back.
//!
//! Each program's functions and globals get a suffix, and so do the types of each distinct
//! [`Decls`](crate::Decls). The suffixes survive inside the mangled names of functions that a pass
//! derives, so every item of the output can be given back to its program.

use super::print::{Shared, Style, Suffixes, write_group, write_header};
use super::{ParseError, Syntax, parse, read};
use crate::{Function, Module};
use rustc_hash::FxHashMap;
use std::sync::Arc;

/// Programs of one stage and dialect as a single SIL file.
#[derive(Clone, Debug)]
pub struct Batch {
    text: String,
    header: String,
    /// Occurs in none of the programs' names. A suffix is this, `p`, `t` or `s`, a number and `_`.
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
    /// share their equal declarations of functions.
    pub fn brief<'m>(programs: impl IntoIterator<Item = &'m Module>) -> Batch {
        let style = Style { syntax: Syntax::Swift6_2, omits_types: true };
        Batch::print(programs.into_iter().collect(), style, true)
    }

    fn print(programs: Vec<&Module>, style: Style, shares_declarations: bool) -> Batch {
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
        while programs.iter().any(|program| mentions(program, &marker)) {
            marker.push('Q');
        }
        let mut batch = Batch { text: String::new(), header, marker, groups, sharers: Vec::new() };
        let mut text = batch.header.clone();
        for (group, members) in members.iter().enumerate() {
            let (mut declared, mut modules) = (Declared::default(), Vec::new());
            for &index in members {
                let mut suffixes = Suffixes { own: batch.suffix('p', index), shared: Vec::new() };
                if shares_declarations && members.len() > 1 {
                    let functions = programs[index].functions.values();
                    suffixes.shared.extend(functions.map(|f| batch.share(f, index, &mut declared)));
                }
                modules.push((programs[index], suffixes));
            }
            write_group(&mut text, &modules, &batch.suffix('t', group), style);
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
        for item in items {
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
        let mut pieces = text.split(&self.marker);
        let mut plain = pieces.next().unwrap_or_default().to_owned();
        for piece in pieces {
            match ['p', 't', 's'].into_iter().find_map(|kind| split_suffix(piece, kind)) {
                Some((_, rest)) => plain.push_str(rest),
                None => plain.extend([&self.marker, piece]),
            }
        }
        plain
    }

    fn suffix(&self, kind: char, number: usize) -> String {
        if self.groups.len() == 1 {
            String::new()
        } else {
            format!("{}{kind}{number}_", self.marker)
        }
    }

    fn number_in(&self, text: &str, kind: char) -> Option<usize> {
        text.split(&self.marker).skip(1).find_map(|piece| Some(split_suffix(piece, kind)?.0))
    }
}

/// The number in a suffix whose marker has been cut off, and what follows the suffix.
fn split_suffix(text: &str, kind: char) -> Option<(usize, &str)> {
    let (number, rest) = text.strip_prefix(kind)?.split_once('_')?;
    Some((number.parse().ok()?, rest))
}

fn mentions(program: &Module, marker: &str) -> bool {
    let types = program.types();
    let members = types.iter().flat_map(|ty| types.members(ty)).map(|member| member.name.as_str());
    let functions = program.functions.values().map(|function| function.name.as_str());
    let globals = program.decls.globals.values().map(|global| global.name.as_str());
    let mut names =
        types.iter().map(|ty| types.name(ty)).chain(members).chain(functions).chain(globals);
    names.any(|name| name.contains(marker))
}
