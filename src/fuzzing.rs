//! What the cargo-fuzz targets do with their bytes, so that tests and `replay` can do the same.

use crate::compiler::{Choice, Compiler};
use crate::error::{Error, Result};
use crate::finding::case::Case;
use crate::finding::example::Example;
use crate::finding::shrink::Failing;
use crate::judge::Judge;
use crate::panics;
use crate::plan::Menu;
use arbitrary::Unstructured;
use outlive_gen::Config;
use outlive_interp::{Options, Oracle};
use outlive_ir::verify::verify_module;
use outlive_ir::{Contract, Module, text};
use std::cell::RefCell;
use std::path::Path;
use std::sync::LazyLock;

/// The fuzz target that draws pipelines. Each pass and each reader has one of its own too.
const PIPELINES: &str = "pipelines";

/// The environment variable that gives that target one pipeline instead.
const PASSES_VARIABLE: &str = "OUTLIVE_PASSES";

type Reader = fn(&[u8]) -> Option<Module>;

const READERS: [(&str, Reader); 4] = [
    ("read_sil", |bytes| text::parse(str::from_utf8(bytes).ok()?).ok()),
    ("read_llvm", |bytes| outlive_targets::read_llvm(str::from_utf8(bytes).ok()?)),
    ("read_spirv", outlive_targets::read_spirv),
    ("read_case", |bytes| {
        Some(Case::parse(str::from_utf8(bytes).ok()?, Path::new("")).ok()?.program)
    }),
];

/// How libFuzzer names what it saves, and how the starting corpora's files are named.
const ARTIFACT_PREFIXES: [&str; 7] =
    ["crash-", "timeout-", "oom-", "leak-", "slow-unit-", "minimized-from-", "seed-"];

/// The body of the cargo-fuzz target named `target`.
///
/// # Panics
///
/// On a fault, with the program and the explanation.
pub fn fuzz(target: &str, bytes: &[u8]) {
    static COMPILER: LazyLock<Compiler> =
        LazyLock::new(|| Compiler::open(&Choice::default()).unwrap_or_else(|e| panic!("{e}")));
    thread_local! {
        /// Opening a target costs more than running an input.
        static LATEST: RefCell<Option<(FuzzTarget, Judge<'static>)>> = const { RefCell::new(None) };
    }
    let example = LATEST.with_borrow_mut(|latest| {
        latest.take_if(|(latest, _)| latest.name != target);
        let (target, judge) = latest.get_or_insert_with(|| {
            // libFuzzer sees to hangs.
            COMPILER.supervise(Default::default());
            let target = FuzzTarget::open(&COMPILER, target).unwrap_or_else(|e| panic!("{e}"));
            (target, Judge::new(&COMPILER, None))
        });
        let failing = target.run(judge, bytes).unwrap_or_else(|error| panic!("{error}"));
        failing.map(|failing| Example::new(judge, &failing))
    });
    if let Some(example) = example {
        let advice =
            "`outlive reduce ARTIFACT --out case.sil` turns the artifact into a small case";
        panic!("\n{}\n{}\n{advice}", example.case(), example.render(false));
    }
}

struct FuzzTarget {
    name: String,
    subject: Subject,
}

enum Subject {
    Passes(Menu),
    Reader(Reader),
}

impl FuzzTarget {
    fn names(compiler: &Compiler) -> Vec<String> {
        let passes = compiler.passes().into_iter().map(|step| step.name.replace('-', "_"));
        let others = [PIPELINES].into_iter().chain(READERS.map(|(name, _)| name));
        passes.chain(others.map(str::to_owned)).collect()
    }

    fn open(compiler: &Compiler, name: &str) -> Result<FuzzTarget> {
        let subject = if let Some(&(_, read)) = READERS.iter().find(|(known, _)| *known == name) {
            Subject::Reader(read)
        } else {
            let passes = match name {
                PIPELINES => std::env::var(PASSES_VARIABLE).unwrap_or_default(),
                pass => pass.replace('_', "-"),
            };
            let passes: Vec<String> = passes.split_terminator(',').map(str::to_owned).collect();
            Subject::Passes(Menu::new(compiler, &passes, None)?)
        };
        Ok(FuzzTarget { name: name.to_owned(), subject })
    }

    /// A panic of a reader, or of the interpreter on what a reader accepts, is not caught.
    fn run(&self, judge: &mut Judge, bytes: &[u8]) -> Result<Option<Failing>> {
        let menu = match &self.subject {
            Subject::Passes(menu) => menu,
            Subject::Reader(read) => {
                read(bytes).inspect(|module| interpret(&mut judge.oracle, module));
                return Ok(None);
            }
        };
        let mut input = Unstructured::new(bytes);
        let plan = menu.draw(|bound| input.choose_index(bound).unwrap_or(0));
        let program = outlive_gen::generate(&mut input, &Config::new(plan.form));
        if let Err(error) = verify_module(&program) {
            return Err(Error::new(format!(
                "the generator made an ill-formed program: {error}\n{program}"
            )));
        }
        let pipeline = menu.pipeline(&plan);
        let failure = judge.check_one(&program, &pipeline)?.failure();
        Ok(failure.map(|failure| Failing::new(program, &pipeline, failure)))
    }
}

/// Whatever a reader accepts must print, and if it is well formed, refine itself.
fn interpret(oracle: &mut Oracle, module: &Module) {
    if verify_module(module).is_err() {
        return;
    }
    let printed = text::print(module);
    for (id, _) in module.bodies() {
        let name = &module.functions[id].name;
        let verdict = oracle.compare(module, module, name, &Options::new(Contract::Strict)).verdict;
        assert!(!verdict.is_fault(), "@{name} against itself gives {verdict}:\n{printed}");
    }
}

fn folder_name(path: &Path) -> Option<String> {
    Some(std::path::absolute(path).ok()?.parent()?.file_name()?.to_str()?.to_owned())
}

/// Whether libFuzzer saved this file, as an artifact or, named by its SHA-1, in a corpus.
pub(crate) fn is_artifact(path: &Path) -> bool {
    let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
    let is_hash = name.len() == 40 && name.bytes().all(|byte| byte.is_ascii_hexdigit());
    path.extension().is_none()
        && (is_hash || ARTIFACT_PREFIXES.iter().any(|prefix| name.starts_with(prefix)))
}

/// What an artifact does today.
pub(crate) enum Artifact {
    Fails(Box<Failing>),
    /// It makes outlive itself panic.
    Panics(String),
    Passes,
}

/// Runs an artifact on the fuzz target that its folder is named after, or else on all of them.
pub(crate) fn replay_artifact(judge: &mut Judge, path: &Path) -> Result<Artifact> {
    let bytes = outlive_targets::read_bytes(path)?;
    let mut names = FuzzTarget::names(judge.compiler);
    if let Some(folder) = folder_name(path).filter(|folder| names.contains(folder)) {
        names = vec![folder];
    }
    for name in names {
        let target = FuzzTarget::open(judge.compiler, &name)?;
        match panics::catch(|| target.run(judge, &bytes)) {
            Ok(Ok(None)) => {}
            Ok(Ok(Some(failing))) => return Ok(Artifact::Fails(Box::new(failing))),
            Ok(Err(error)) => return Ok(Artifact::Panics(error.to_string())),
            Err(message) => return Ok(Artifact::Panics(format!("{name} {message}"))),
        }
    }
    Ok(Artifact::Passes)
}
