//! Many programs in one file, and the way back.
//!
//! Each program's functions and globals get a suffix, and so do the types of each distinct
//! [`Decls`](crate::Decls). The suffixes survive inside the mangled names of functions that a pass
//! derives, so every item of the output can be given back to its program.

use super::print::{write_group, write_header};
use super::{ParseError, Syntax, parse, read};
use crate::Module;
use std::sync::Arc;

/// Programs of one stage and dialect as a single SIL file.
#[derive(Clone, Debug)]
pub struct Batch {
    text: String,
    header: String,
    /// Occurs in none of the programs' names. A suffix is this, `p` or `t`, a number and `_`.
    marker: String,
    /// For each program, the number of the group whose types it shares.
    groups: Vec<usize>,
}

impl Batch {
    /// Prints `programs`. A batch of one keeps its names.
    pub fn new<'m>(programs: impl IntoIterator<Item = &'m Module>, syntax: Syntax) -> Batch {
        let programs: Vec<&Module> = programs.into_iter().collect();
        let mut header = String::new();
        write_header(&mut header, programs.first().copied().unwrap_or(&Module::default()));
        let mut members: Vec<Vec<usize>> = Vec::new();
        let mut group_of = rustc_hash::FxHashMap::default();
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
        let mut batch = Batch { text: String::new(), header, marker, groups };
        let mut text = batch.header.clone();
        for (group, members) in members.iter().enumerate() {
            let modules: Vec<_> =
                members.iter().map(|&i| (programs[i], batch.suffix('p', i))).collect();
            write_group(&mut text, &modules, &batch.suffix('t', group), syntax);
        }
        batch.text = text;
        batch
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
            let owners =
                match (&program, self.number_in(item, 't').and_then(|group| members.get(group))) {
                    (Some(program), _) => std::slice::from_ref(program),
                    (None, Some(members)) => members,
                    (None, None) => &everyone,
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
            match ['p', 't'].into_iter().find_map(|kind| split_suffix(piece, kind)) {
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
