//! `targets`.

use super::{Context, Exit, args, print, print_json, table};
use crate::compiler::{Choice, Compiler};
use crate::error::Result;
use outlive_targets::PassInfo;
use serde::Serialize;

#[derive(Serialize)]
struct Entry {
    name: String,
    found: bool,
    version: Option<String>,
    /// Why it cannot be used.
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    passes: Vec<Pass>,
}

#[derive(Serialize)]
struct Pass {
    name: String,
    /// None for an audit.
    contract: Option<&'static str>,
    forms: Vec<&'static str>,
}

pub(super) fn list(args: &args::Targets, context: &Context) -> Result<Exit> {
    let entries = if args.tool.target.is_some() || args.tool.tool.is_some() {
        vec![Entry::found(&Compiler::open(&args.tool.choice(&context.base))?)]
    } else {
        args::all_targets().map(|name| Entry::search(name, &context.base)).collect()
    };
    if context.json {
        print_json(&serde_json::json!({ "targets": entries }))?;
        return Ok(Exit::NoFault);
    }
    for Entry { name, version, reason, passes, .. } in entries {
        let Some(version) = version else {
            print(format_args!("{name}: {}", reason.unwrap_or_default()))?;
            continue;
        };
        let row = |pass: Pass| {
            [pass.name, pass.contract.unwrap_or("audit").into(), pass.forms.join(", ")]
        };
        let rows: Vec<_> = passes.into_iter().map(row).collect();
        print(format_args!("{name} {version}\n{}", table(&rows, 3)))?;
    }
    Ok(Exit::NoFault)
}

impl Entry {
    fn search(name: &str, base: &Choice) -> Entry {
        match Compiler::open(&Choice { target: name.to_owned(), ..base.clone() }) {
            Ok(compiler) => Entry::found(&compiler),
            Err(error) => {
                let (name, reason) = (name.to_owned(), Some(error.to_string()));
                Entry { name, found: false, version: None, reason, passes: Vec::new() }
            }
        }
    }

    fn found(compiler: &Compiler) -> Entry {
        let pass = |step: PassInfo| Pass {
            contract: (!step.is_audit).then(|| step.contract.name()),
            forms: step.forms.iter().map(|form| form.name()).collect(),
            name: step.name,
        };
        Entry {
            name: compiler.name().to_owned(),
            found: true,
            version: Some(compiler.version().to_owned()),
            reason: None,
            passes: compiler.passes().into_iter().map(pass).collect(),
        }
    }
}
