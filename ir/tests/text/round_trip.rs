//! Printing what was parsed is a fixed point, alone and in a batch.

use outlive_ir::text::{Batch, Syntax, parse, print};
use outlive_ir::{Definition, Module};
use std::path::Path;

fn pairs() -> Vec<Module> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus/pairs/sil");
    let cases = folder.read_dir().unwrap().map(|entry| entry.unwrap().path());
    let files = cases.filter(|case| case.is_dir());
    let files = files.flat_map(|case| [case.join("before.sil"), case.join("after.sil")]);
    let read = |file: std::path::PathBuf| {
        let text = std::fs::read_to_string(&file).unwrap();
        parse(&text).unwrap_or_else(|error| panic!("{}: {error}", file.display()))
    };
    files.map(read).collect()
}

#[test]
fn pairs_are_read_in_full_and_print_to_a_fixed_point() {
    let modules = pairs();
    assert!(modules.len() >= 50);
    for module in modules {
        let test = &module.functions[module.find("test").unwrap()];
        assert!(matches!(test.definition, Definition::Body(_)), "{:?}", test.definition);
        let text = print(&module);
        assert_eq!(print(&parse(&text).unwrap()), text);
    }
}

#[test]
fn a_batch_splits_into_its_programs() {
    let mut modules = pairs();
    modules.extend(modules[..5].to_vec());
    let batch = Batch::new(&modules, Syntax::default());
    let split = batch.split(batch.text()).unwrap();
    assert_eq!(split.len(), modules.len());
    for (back, original) in split.into_iter().zip(&modules) {
        assert_eq!(print(&back.unwrap()), print(original));
    }
}
