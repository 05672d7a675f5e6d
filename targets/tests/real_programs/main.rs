//! What the real compiler emits for ordinary Swift programs is judged, and raises no false alarm.

use outlive_interp::{Effort, Options, Oracle, Verdict};
use outlive_ir::verify::verify_module;
use outlive_ir::{Contract, Definition};
use outlive_targets::Outcome;
use std::path::Path;

const PASSES: &[&str] = &[
    "destroy-hoisting",
    "copy-propagation",
    "mem2reg",
    "redundant-load-elimination",
    "sil-combine",
    "simplify-cfg",
];

#[test]
#[ignore = "needs Swift 6.2"]
fn nine_tenths_of_each_program_are_judged_without_a_fault() {
    let swift = outlive_targets::open("swift", None).unwrap();
    let options = Options::new(Contract::Lexical).effort(Effort::Quick);
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus/swift");
    for name in ["cache", "calculator", "downloads", "inventory", "shapes", "widgets"] {
        let (before, outcome) =
            swift.optimize_file(&folder.join(format!("{name}.swift")), PASSES).unwrap();
        let Outcome::Optimized { module: after, changed: true, .. } = outcome else {
            panic!("{name}: the passes did not change it");
        };
        verify_module(&before).and(verify_module(&after)).unwrap();
        let mut oracle = Oracle::new();
        let (mut judged, mut total) = (0, 0);
        for function in before.functions.values() {
            if !matches!(function.definition, Definition::External) {
                let judgement = oracle.compare(&before, &after, &function.name, &options);
                assert_eq!(judgement.fault, None, "{name}: @{}", function.name);
                judged += usize::from(judgement.verdict == Verdict::Ok);
                total += 1;
            }
        }
        assert!(total >= 40 && judged * 10 >= total * 9, "{name}: {judged} of {total} judged");
    }
}
