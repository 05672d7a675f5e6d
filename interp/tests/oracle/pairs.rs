//! The labelled pairs in `corpus/pairs/sil`.

use outlive_interp::{Options, Oracle, Verdict};
use outlive_ir::text::parse;
use outlive_ir::verify::verify_module;
use std::fs::read_to_string;
use std::path::Path;

#[test]
fn every_pair_gets_its_verdict_and_every_fault_a_marked_line() {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("../corpus/pairs/sil");
    let mut oracle = Oracle::new();
    for row in read_to_string(folder.join("expected.tsv")).unwrap().lines().skip(1) {
        let cells: Vec<&str> = row.split('\t').collect();
        let read =
            |file| parse(&read_to_string(folder.join(cells[0]).join(file)).unwrap()).unwrap();
        let (before, after) = (read("before.sil"), read("after.sil"));
        let expected: Verdict = cells[2].parse().unwrap();
        assert_eq!(verify_module(&after).is_err(), expected == Verdict::InvalidIr, "{}", cells[0]);
        if expected == Verdict::InvalidIr {
            continue;
        }
        let options = Options::new(cells[1].parse().unwrap());
        let judgement = oracle.compare(&before, &after, "test", &options);
        assert_eq!(judgement.verdict, expected, "{}: {judgement:?}", cells[0]);
        if let Some(fault) = judgement.fault {
            let explanation = oracle.explain(&before, &after, "test", &options, &fault);
            assert!(
                explanation.notes.iter().any(|note| note.primary && note.line > 0),
                "{explanation:?}"
            );
        }
    }
}
