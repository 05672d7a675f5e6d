//! Running passes on many programs in one process.

use super::toolchain::{Failure, Toolchain};
use super::{EXTENSION, assumptions, lower, read};
use crate::process::{Attempt, bisect};
use crate::{Outcome, Source, TargetError};
use outlive_ir::{Module, Op};

/// A program that may be tested, with its text.
struct Accepted<'a> {
    program: &'a Module,
    text: String,
}

pub(super) fn optimize(
    toolchain: &Toolchain,
    programs: &[Module],
    passes: &[&str],
) -> Result<Vec<Outcome>, TargetError> {
    let mut accepted = Vec::new();
    let mut refusals = Vec::new();
    for program in programs {
        let lowered = toolchain.file().holding(program).map_err(|error| error.to_string());
        let checked = lowered.and_then(|text| {
            assumptions::check(program).map(|()| text).map_err(|error| error.to_string())
        });
        refusals.push(checked.map(|text| accepted.push(Accepted { program, text })).err());
    }
    let mut outcomes = bisect(&accepted, |group| attempt(toolchain, group, passes))?.into_iter();
    let outcome =
        |refusal: Option<String>| refusal.map(Outcome::Refused).or_else(|| outcomes.next());
    Ok(refusals.into_iter().filter_map(outcome).collect())
}

fn attempt(
    toolchain: &Toolchain,
    group: &[&Accepted],
    passes: &[&str],
) -> Result<Attempt<Outcome>, TargetError> {
    let failed = |result, suspects| Ok(Attempt::Failed { result, suspects });
    let suffixes: Vec<String> = (0..group.len()).map(|index| format!(".{index}")).collect();
    let suffixes: Vec<&str> = suffixes.iter().map(String::as_str).collect();
    let text = match group {
        [only] => only.text.clone(),
        _ => {
            let mut file = toolchain.file();
            for (member, suffix) in group.iter().zip(&suffixes) {
                file.add(member.program, suffix).expect("it has been lowered alone");
            }
            file.finish()
        }
    };
    let printed = match toolchain.run(&text, passes, true)? {
        Ok(printed) => printed,
        Err(failure) if failure.parse_error().is_some() || failure.input_is_broken() => {
            return failed(Outcome::Refused(failure.finished.excerpt()), Vec::new());
        }
        Err(failure) => return failed(failure.outcome(), suspects(&failure)),
    };
    let modules = match group {
        [_] => read::read(&printed).map(|module| vec![module]),
        _ => read::read_batch(&printed, &suffixes),
    };
    let modules = match modules {
        Ok(modules) => modules,
        Err(problem) => return failed(Outcome::unreadable(problem), Vec::new()),
    };
    let mut output = (group.len() == 1).then(|| Source::new(EXTENSION, printed));
    let outcomes = group.iter().zip(modules).map(|(member, mut module)| {
        if member.program.find(crate::ENTRY).is_some() && module.find(crate::ENTRY).is_none() {
            return Outcome::unreadable(format!("it lacks @{}", crate::ENTRY));
        }
        restore_globals(&mut module, member.program);
        let changed = differs(&member.text, &module);
        Outcome::Optimized { module, changed, output: output.take() }
    });
    Ok(Attempt::Done(outcomes.collect()))
}

/// Gives `output` the globals of `input` in their order, the unused ones included, which are not
/// written out.
fn restore_globals(output: &mut Module, input: &Module) {
    let decls = output.decls_mut();
    let lifted = std::mem::take(&mut decls.globals);
    for global in input.decls.globals.values() {
        let ty = decls.types.find(input.types().name(global.ty));
        let same = lifted.values().find(|other| other.name == global.name);
        if let Some(ty) = same.map(|same| same.ty).or(ty) {
            decls.globals.push(outlive_ir::Global::new(global.name.clone(), ty));
        }
    }
    let mut place = |global: &outlive_ir::Global| {
        let known = decls.globals.iter().find(|(_, other)| other.name == global.name);
        known.map(|(id, _)| id).unwrap_or_else(|| decls.globals.push(global.clone()))
    };
    let moved: Vec<_> = lifted.values().map(&mut place).collect();
    for id in output.functions.keys() {
        let Some(body) = output.function_mut(id).body_mut() else { continue };
        // The reader puts all constants into the entry block.
        for inst in body.insts(body.entry()).to_vec() {
            if let Op::GlobalAddr(global) = &mut body[inst].op {
                *global = moved[global.as_u32() as usize];
            }
        }
    }
}

/// Whether a pass changed the code. Lowering leaves out what every run of a pass adds, such as
/// `tail` and `nounwind`.
pub(super) fn differs(input: &str, output: &Module) -> bool {
    fn code(text: &str) -> impl Iterator<Item = &str> {
        let is_code = |line: &&str| !line.starts_with("declare") && !line.starts_with(['@', '!']);
        text.lines().filter(is_code).filter(|line| !line.is_empty())
    }
    !lower::lower(output).is_ok_and(|text| code(&text).eq(code(input)))
}

/// The programs whose functions a crash report names. Versions before 20 name none.
fn suspects(failure: &Failure) -> Vec<usize> {
    let named = failure.finished.stderr.split("on function \"").skip(1);
    named.filter_map(|rest| rest.split('"').next()?.rsplit('.').next()?.parse().ok()).collect()
}
