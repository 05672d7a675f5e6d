//! How much the memory behaviour analysis knows. The audit checks only that it is never wrong.

use outlive_ir::Claim;
use outlive_ir::text::parse;
use outlive_ir::verify::verify_module;

/// In each function, `// r`, `// w`, `// rw` and `// none` say what an instruction may do to the
/// address that is marked `// subject`, or else to the first argument.
const CASES: &str = include_str!("memory_behavior.sil");

#[test]
fn each_instruction_has_the_behavior_noted_beside_it() {
    let module = parse(CASES).unwrap();
    verify_module(&module).unwrap();
    let audits = outlive_optimizer::audits();
    let audit = audits.iter().find(|audit| audit.name() == "audit-memory-behavior").unwrap();
    let notes: Vec<Option<&str>> = CASES.lines().map(|line| line.split(" // ").nth(1)).collect();
    let mut checked = 0;
    for (id, body) in module.bodies() {
        let claims = audit.claims(&module, id);
        let noted =
            || body.all_insts().filter_map(|i| Some((i, notes[body[i].line as usize - 1]?)));
        let marked = noted().find(|&(_, note)| note == "subject");
        let subject = marked.and_then(|(inst, _)| body.result(inst));
        let subject = subject.unwrap_or_else(|| body.params(body.entry())[0]);
        for (inst, note) in noted().filter(|&(_, note)| note != "subject") {
            let denied = [Claim::NoRead(inst, subject), Claim::NoWrite(inst, subject)];
            let behavior = match denied.map(|claim| claims.contains(&claim)) {
                [true, true] => "none",
                [false, true] => "r",
                [true, false] => "w",
                [false, false] => "rw",
            };
            assert_eq!(behavior, note, "line {}", body[inst].line);
            checked += 1;
        }
    }
    assert_eq!(checked, notes.iter().flatten().filter(|&&note| note != "subject").count());
}
