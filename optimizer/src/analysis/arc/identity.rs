//! Which values must, and which may, reference the same object.

use super::ArcClass;
use super::bugs::LOAD_IS_UNRELATED;
use outlive_ir::{Block, Body, Cfg, Inst, Op, Types, Value};

/// Where the objects in a value may come from, as a set of bits: anywhere, the function's
/// arguments, or one of its first allocations.
type Provenance = u64;
const ANYWHERE: Provenance = 1;
const ARGUMENT: Provenance = 2;

pub(super) struct Identities {
    roots: Vec<Value>,
    provenance: Vec<Provenance>,
}

fn slot(value: Value) -> usize {
    value.as_u32() as usize
}

impl Identities {
    pub fn new(types: &Types, body: &Body, cfg: &Cfg, classes: &[ArcClass]) -> Identities {
        let roots = (0..body.value_slots() as u32).map(Value::from_u32).collect();
        let mut identities = Identities { roots, provenance: vec![0; body.value_slots()] };
        identities.sweep(types, body, cfg, classes);
        // Provenance only grows, and it takes a sweep for each level of loops to settle.
        while !identities.is_settled(types, body, cfg) {
            identities.sweep(types, body, cfg, classes);
        }
        identities
    }

    pub fn root(&self, value: Value) -> Value {
        self.roots[slot(value)]
    }

    pub fn is_inert(&self, value: Value) -> bool {
        self.provenance[slot(value)] == 0
    }

    pub fn related(&self, a: Value, b: Value) -> bool {
        let (a, b) = (self.provenance[slot(a)], self.provenance[slot(b)]);
        let unknown = (a | b) & ANYWHERE != 0 && !LOAD_IS_UNRELATED.is_active();
        a & b != 0 || (unknown && a != 0 && b != 0)
    }

    /// Only a block argument can depend on what a sweep comes to later.
    fn is_settled(&mut self, types: &Types, body: &Body, cfg: &Cfg) -> bool {
        cfg.reverse_postorder().iter().all(|&block| {
            body.params(block).iter().enumerate().all(|(index, &param)| {
                types.is_trivial(body.ty(param))
                    || self.of_param(body, cfg, block, index) == self.provenance[slot(param)]
            })
        })
    }

    fn sweep(&mut self, types: &Types, body: &Body, cfg: &Cfg, classes: &[ArcClass]) {
        let counts = |value: &Value| !types.is_trivial(body.ty(*value));
        let mut next_allocation = ARGUMENT << 1;
        for &block in cfg.reverse_postorder() {
            for (index, &param) in body.params(block).iter().enumerate().filter(|(_, p)| counts(p))
            {
                self.provenance[slot(param)] = self.of_param(body, cfg, block, index);
            }
            for &inst in body.insts(block) {
                let data = &body[inst];
                for result in data.results().filter(counts) {
                    let forwards = classes[inst.as_u32() as usize].forwards();
                    if let Some(same) = same_references(types, body, inst, forwards) {
                        self.roots[slot(result)] = self.root(same);
                    }
                    self.provenance[slot(result)] = match data.op {
                        Op::AllocRef | Op::AllocBox if next_allocation != 0 => {
                            let this = next_allocation;
                            next_allocation <<= 1;
                            this
                        }
                        _ if forwards || rearranges(&data.op) => {
                            data.args.iter().fold(0, |all, &arg| all | self.provenance[slot(arg)])
                        }
                        _ => ANYWHERE,
                    };
                }
            }
        }
    }

    fn of_param(&mut self, body: &Body, cfg: &Cfg, block: Block, index: usize) -> Provenance {
        let sources = cfg.predecessors(block);
        let mut provenance = if block == body.entry() { ARGUMENT } else { 0 };
        for data in sources.iter().filter_map(|&from| Some(&body[body.terminator(from)?])) {
            provenance |= match data.op {
                Op::Br(_) => self.provenance[slot(data.args[index])],
                Op::SwitchEnum(_) => {
                    if sources.len() == 1 {
                        self.roots[slot(body.params(block)[index])] = self.root(data.args[0]);
                    }
                    self.provenance[slot(data.args[0])]
                }
                _ => ANYWHERE,
            };
        }
        provenance
    }
}

/// Whether the results hold nothing but references that the operands hold.
fn rearranges(op: &Op) -> bool {
    matches!(
        op,
        Op::Aggregate
            | Op::Extract(_)
            | Op::Destructure
            | Op::Enum(_)
            | Op::EnumData(_)
            | Op::RefCast
            | Op::Upcast
    )
}

/// The operand that holds exactly the references that the non-trivial result of `inst` holds.
fn same_references(types: &Types, body: &Body, inst: Inst, forwards: bool) -> Option<Value> {
    let data = &body[inst];
    let mut counted = data.args.iter().copied().filter(|&arg| !types.is_trivial(body.ty(arg)));
    let only = counted.next().filter(|_| counted.next().is_none())?;
    match data.op {
        Op::Extract(_) | Op::Destructure => {
            let members = types.members(body.ty(only)).iter();
            (members.filter(|member| !types.is_trivial(member.ty)).count() == 1).then_some(only)
        }
        _ => (forwards || rearranges(&data.op)).then_some(only),
    }
}
