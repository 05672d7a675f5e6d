//! Any program that reads SIL on standard input and writes SIL on standard output.
//!
//! It gets one program per run, since a filter need not treat all functions of a file alike.

use crate::passes::PassTable;
use crate::prefixes::{self, Driver, Prepared};
use crate::process::{Tool, shell_line};
use crate::{Outcome, PassInfo, Run, Sink, Source, Target, TargetError, sil_text};
use outlive_ir::text::{self, same_code};
use outlive_ir::{Form, Module};
use std::path::Path;

/// The pass that stands for the tool as it is. Any other name is handed to it as `-NAME`.
const NAME: &str = "command";

const PASSES: PassTable = PassTable { known: &[], lowering: None, usual_form: Form::Ownership };

const ADVICE: &str = "give --tool a program that reads SIL on standard input and writes it out; \
    to give it arguments, use a script";

pub(crate) fn open(tool: Option<&Path>) -> Result<Box<dyn Target>, TargetError> {
    let named = tool.ok_or_else(|| TargetError::Tool(format!("no tool was named; {ADVICE}")))?;
    Ok(Box::new(Filter { tool: Tool::find(Some(named), &[], ADVICE)? }))
}

struct Filter {
    tool: Tool,
}

impl Filter {
    /// Runs the tool on `input`, which is the text of `program`.
    fn run(&self, program: &Module, input: &str, passes: &[&str]) -> Result<Outcome, TargetError> {
        let mut command = self.tool.command();
        command.args(arguments(passes));
        let finished = self.tool.run(command, input.as_bytes())?;
        if !finished.succeeded() {
            return Ok(finished.failure());
        }
        Ok(sil_text::outcome(finished.into_printed(), program))
    }
}

struct OneByOne<'a> {
    filter: &'a Filter,
    programs: &'a [Module],
    /// Each program's latest output, once a pass has changed it.
    latest: Vec<Option<Module>>,
}

impl Prepared for OneByOne<'_> {
    fn optimize(
        &mut self,
        positions: &[usize],
        passes: &[&str],
        receive: &mut dyn FnMut(usize, Outcome),
    ) -> Result<(), TargetError> {
        for &position in positions {
            let (program, latest) = (&self.programs[position], &mut self.latest[position]);
            let mut outcome = self.filter.run(program, &text::print(program), passes)?;
            if let Outcome::Optimized { module, changed, .. } = &mut outcome {
                *changed = latest.as_ref().map_or(*changed, |latest| !same_code(latest, module));
                if *changed {
                    *latest = Some(module.clone());
                }
            }
            receive(position, outcome);
        }
        Ok(())
    }

    fn find_failing(
        &mut self,
        passes: &[&str],
        wanted: &dyn Fn(&Outcome) -> bool,
    ) -> Result<Option<(usize, Outcome)>, TargetError> {
        for (position, program) in self.programs.iter().enumerate() {
            let outcome = self.filter.run(program, &text::print(program), passes)?;
            if wanted(&outcome) {
                return Ok(Some((position, outcome)));
            }
        }
        Ok(None)
    }
}

impl Target for Filter {
    fn name(&self) -> &str {
        NAME
    }

    fn version(&self) -> &str {
        "unknown"
    }

    fn tool(&self) -> Option<&Path> {
        Some(&self.tool.path)
    }

    fn build(&self) -> Result<String, TargetError> {
        self.tool.fingerprint(&[])
    }

    fn passes(&self) -> Vec<PassInfo> {
        vec![PASSES.describe(NAME)]
    }

    fn pass(&self, name: &str) -> Result<PassInfo, TargetError> {
        Ok(PASSES.describe(name))
    }

    /// Only the user knows what a command takes.
    fn takes(&self, _: Form) -> bool {
        true
    }

    fn snapshots(&self, run: Run, sink: &mut dyn Sink) -> Result<(), TargetError> {
        prefixes::snapshots(self, run, sink)
    }

    fn export(&self, program: &Module) -> Result<Source, TargetError> {
        Ok(Source::new("sil", text::print(program)))
    }

    fn command(&self, file: &str, passes: &[&str]) -> String {
        let tool = self.tool.path.to_string_lossy().into_owned();
        let words: Vec<String> = std::iter::once(tool).chain(arguments(passes)).collect();
        format!("{} < {}", shell_line(words.iter().map(String::as_str)), shell_line([file]))
    }
}

impl Driver for Filter {
    fn prepare<'a>(&'a self, programs: &'a [Module]) -> Box<dyn Prepared + 'a> {
        Box::new(OneByOne { filter: self, programs, latest: vec![None; programs.len()] })
    }

    fn run_file(&self, path: &Path, passes: &[&str]) -> Result<(Module, Outcome), TargetError> {
        let input = crate::read_text(path)?;
        let program = sil_text::parse_file(path, &input)?;
        let outcome = self.run(&program, &input, passes)?;
        Ok((program, outcome))
    }
}

fn arguments(passes: &[&str]) -> impl Iterator<Item = String> {
    passes.iter().filter(|&&pass| pass != NAME).map(|pass| format!("-{pass}"))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::process::mock::Mock;

    const PROGRAM: &str = "sil_stage canonical
import Builtin
sil [ossa] @test : $@convention(thin) () -> Builtin.Int64 {
bb0:
  %0 = integer_literal $Builtin.Int64, 41
  return %0 : $Builtin.Int64
}";

    fn outcome(script: &str, passes: &[&str]) -> Outcome {
        let mock = Mock::new(script);
        let filter: &dyn Target = &Filter { tool: mock.tool.clone() };
        filter.optimize(&[text::parse(PROGRAM).unwrap()], passes).unwrap().remove(0)
    }

    fn crash(script: &str) -> String {
        match outcome(script, &[NAME]) {
            Outcome::Crash(message) => message.lines().next().unwrap().to_owned(),
            other => panic!("`{script}` gave {other:?}"),
        }
    }

    #[test]
    fn only_a_change_of_code_counts() {
        let changed = |script, passes| match outcome(script, passes) {
            Outcome::Optimized { changed, .. } => changed,
            other => panic!("`{script}` gave {other:?}"),
        };
        assert!(!changed("sed 's/%0/%7/; s,$, // seen,'", &[NAME]));
        assert!(changed("sed s/41/42/", &[NAME]));
        assert!(changed(r#"[ "$*" = "-a -b" ] && sed s/41/42/"#, &["a", NAME, "b"]));
    }

    #[test]
    fn a_broken_tool_is_a_fault_of_the_program_at_hand() {
        assert_eq!(crash("kill -SEGV $$"), "killed by SIGSEGV");
        assert_eq!(crash("exit 7"), "exited with status 7");
        assert_eq!(crash(r"printf 'sil @f : \377 {{{'"), "printed something unreadable");
        assert_eq!(crash("true"), "printed something unreadable");
        assert!(matches!(outcome("sleep 600", &[NAME]), Outcome::Timeout));
    }

    #[test]
    fn a_missing_tool_comes_with_advice() {
        for tool in [None, Some(Path::new("/no/such tool"))] {
            assert!(open(tool).err().unwrap().to_string().contains("--tool"));
        }
    }
}
