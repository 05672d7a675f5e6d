//! Chooses the compiler for a stored case.
//!
//! A case or a campaign's folder may come from anyone, so the tool that it names is never run for
//! that reason. Only a target's default tool is, and those that the user gave.

use crate::compiler::{BUILTIN, Choice, Compiler};
use crate::error::{Error, Result};
use outlive_targets::is_same_tool;
use std::path::{Path, PathBuf};

/// Opens each compiler once, however many cases need it.
pub(crate) struct Tools {
    base: Choice,
    opened: Vec<(Choice, Compiler)>,
}

/// The compiler for a case.
pub(crate) struct Chosen<'a> {
    pub compiler: &'a Compiler,
    /// What to pass, if that is the default tool and the case was found with another.
    pub advice: Option<String>,
}

impl Tools {
    pub fn new(base: &Choice) -> Tools {
        Tools { base: base.clone(), opened: Vec::new() }
    }

    /// Switches on these planted bugs for the cases to come.
    pub fn plant(&mut self, planted: &[String]) {
        self.base.planted = planted.to_vec();
    }

    /// The tool that was `given`, or else the default one, for a case that was found with `named`.
    pub fn open(
        &mut self,
        target: &str,
        named: Option<&str>,
        given: Option<&Path>,
    ) -> Result<Chosen<'_>> {
        let tool = given.filter(|_| target != BUILTIN).map(Path::to_owned);
        let named = named.filter(|_| tool.is_none());
        let choice = Choice { target: target.to_owned(), tool, ..self.base.clone() };
        let is_same = |(open, _): &(Choice, _)| {
            (&open.target, &open.tool, &open.planted)
                == (&choice.target, &choice.tool, &choice.planted)
        };
        let index = self.opened.iter().position(is_same).unwrap_or(self.opened.len());
        if index == self.opened.len() {
            let has_no_default = outlive_targets::kind(target).is_some_and(|kind| kind.is_any_tool);
            let compiler = match (Compiler::open(&choice), named) {
                (Err(_), Some(named)) if has_no_default => return Err(Error::new(advice(named))),
                (Err(error), Some(named)) if !error.is_interrupt() => {
                    return Err(Error::new(format!("{error}; {}", advice(named))));
                }
                (opened, _) => opened?,
            };
            self.opened.push((choice, compiler));
        }
        let compiler = &self.opened[index].1;
        let is_default =
            |named: &&str| compiler.tool().is_none_or(|it| is_same_tool(Path::new(named), it));
        Ok(Chosen { compiler, advice: named.filter(|named| !is_default(named)).map(advice) })
    }

    /// Which of several `given` tools is meant for a campaign on `named`: that very one, or else one
    /// that works as `target` and that none of the `others` campaigns names.
    pub fn pick<'g>(
        &mut self,
        target: &str,
        named: Option<&str>,
        given: &'g [PathBuf],
        others: &[&str],
    ) -> Option<&'g Path> {
        let is = |name: &str, tool: &Path| is_same_tool(Path::new(name), tool);
        let is_called = |name: &str, tool: &Path| Path::new(name).file_name() == tool.file_name();
        let mut given = given.iter().map(PathBuf::as_path);
        let exact = named.and_then(|named| given.clone().find(|tool| is(named, tool)));
        let moved = || named.and_then(|named| given.clone().find(|tool| is_called(named, tool)));
        exact.or_else(moved).or_else(|| {
            let is_spare =
                |tool: &Path| !others.iter().any(|name| is(name, tool) || is_called(name, tool));
            given.find(|tool| is_spare(tool) && self.open(target, None, Some(tool)).is_ok())
        })
    }
}

fn advice(named: &str) -> String {
    let named = named.replace(char::is_control, " ");
    let quoted = shlex::try_quote(&named).unwrap_or_default();
    format!(
        "it was found with a tool that outlive does not run unasked; if you trust that, pass --tool {quoted}"
    )
}
