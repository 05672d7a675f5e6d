//! `gen` and `opt`.

use super::{Context, Exit, args, note, print_json, print_raw, tell};
use crate::campaign::plan;
use crate::compiler::{self, Compiler, Stage, Step};
use crate::error::{Error, Result};
use crate::input;
use crate::report::grouped;
use outlive_gen::Config;
use outlive_interp::Verdict;
use outlive_ir::text::{self, Batch, Syntax};
use outlive_ir::verify::verify_module;
use outlive_ir::{Form, Module};
use serde_json::json;
use std::path::Path;

/// All of `gen`'s programs are in memory at once. This many take about 2 GB.
const MAX_GENERATED_INSTRUCTIONS: u64 = 10_000_000;

pub(super) fn generate(args: &args::Gen, context: &Context) -> Result<Exit> {
    if args.count as u64 * args.generated.size as u64 > MAX_GENERATED_INSTRUCTIONS {
        let limit = grouped(MAX_GENERATED_INSTRUCTIONS);
        let advice = "print the programs in parts, with --skip";
        return Err(Error::new(format!("--count times --size is over {limit}; {advice}")));
    }
    let choice = args.tool.choice(&context.base);
    let own_form = match choice.target.as_str() {
        "llvm" => Some(Form::Objc),
        "spirv" => Some(Form::Shader),
        _ => None,
    };
    let form = args.generated.form.or(own_form).unwrap_or(Form::Ownership);
    let seed = args.generated.seed.unwrap_or_else(|| {
        let seed = rand::random::<u32>().into();
        note(&format!("the seed is {seed}"));
        seed
    });
    let config = Config::new(form).size(args.generated.size);
    let indices = (0..args.count as u64).map(|offset| args.skip.wrapping_add(offset));
    let programs: Vec<Module> = indices.map(|index| plan::program(seed, index, &config)).collect();
    // SIL is our own language, so it takes no compiler to print it.
    let needs_tool = own_form.is_some() || choice.tool.is_some();
    let compiler = needs_tool.then(|| Compiler::open(&choice)).transpose()?;
    let source = match (compiler.as_ref().and_then(Compiler::target), programs.as_slice()) {
        (None, _) => Batch::new(&programs, Syntax::default()).text().to_owned(),
        (Some(target), [program]) => target.export(program)?.text,
        (Some(target), _) => {
            let joined = text::parse(Batch::new(&programs, Syntax::default()).text());
            let unreadable = |error| Error::new(format!("cannot join the programs: {error}"));
            target.export(&joined.map_err(unreadable)?)?.text
        }
    };
    if context.json {
        print_json(&json!({ "seed": seed, "module": source }))
    } else {
        print_raw(&source)
    }?;
    Ok(Exit::NoFault)
}

pub(super) fn optimize(args: &args::Opt, context: &Context) -> Result<Exit> {
    let compiler = context.open_for(&args.file, &args.pipeline.tool)?;
    let steps = compiler.pipeline(&args.pipeline.passes)?;
    let pipeline = Vec::from_iter(&steps);
    let stage = match compiler.target() {
        Some(target) => {
            target.optimize_file(&args.file, &compiler::transforms(&pipeline))?.1.into()
        }
        None => optimize_here(&compiler, &args.file, &pipeline)?,
    };
    match stage {
        Stage::Output { module, changed, text } => {
            let source = text.map_or_else(|| module.to_string(), |source| source.text);
            let value = || json!({ "changed": changed, "module": source });
            if context.json { print_json(&value()) } else { print_raw(&source) }?;
            Ok(Exit::NoFault)
        }
        Stage::Untouched => Ok(Exit::NoFault),
        Stage::Refused(message) => Err(Error::at(&args.file, 0, message)),
        Stage::Failed(verdict, message) => {
            tell(format_args!("error[{verdict}]: {message}"));
            if context.json {
                print_json(&json!({ "verdict": verdict.name(), "message": message }))?;
            }
            Ok(Exit::Fault)
        }
    }
}

fn optimize_here(compiler: &Compiler, path: &Path, pipeline: &[&Step]) -> Result<Stage> {
    let (mut module, mut changed) = (input::load_verified(path)?, false);
    input::insist_on_bodies(&module, path)?;
    for step in pipeline {
        match compiler.run_here(step, &module) {
            Stage::Untouched => {}
            Stage::Output { module: output, changed: now, .. } => {
                if let Err(error) = verify_module(&output) {
                    let message =
                        format!("the output of {} is ill formed {error}\n{output}", step.name);
                    return Ok(Stage::Failed(Verdict::InvalidIr, message));
                }
                (module, changed) = (output, changed | now);
            }
            ended => return Ok(ended),
        }
    }
    Ok(Stage::Output { module, changed, text: None })
}
