//! Values, runs and faults in words.

use super::caller::Job;
use super::compare::{Defect, Pairing, Runs};
use super::containers::{COUNT, ELEMENTS};
use super::lifetimes::Barrier;
use super::sample::Sample;
use super::script::{Mismatch, Token};
use super::world::{Phase, Plan};
use super::{Examiner, Finding, Remark};
use crate::exact::code::Site;
use crate::exact::machine::Machine;
use crate::exact::memory::{ADDRESS_BITS, LAZY, SET, Storage, UNCOUNTED};
use crate::exact::stop::{Result, Stop};
use crate::exact::story;
use crate::exact::types::{Kind, Shape, Ty};
use crate::{Input, Judgement, Verdict};

/// How deeply a value is shown, and how many elements of an array.
const MAX_DEPTH: u32 = 6;
const MAX_ELEMENTS: u64 = 6;

/// How many lines the story of a run may have, and the steps of a run on its own.
const MAX_LINES: usize = 100_000;
const FUEL: u64 = 10_000_000;

fn remark(
    is_after: bool,
    site: Option<&Site<'_>>,
    text: impl Into<String>,
    is_primary: bool,
) -> Remark {
    Remark {
        is_after,
        place: site.map(|site| story::place(site, None)),
        text: text.into(),
        is_primary,
    }
}

fn ending(stop: Option<&Stop>) -> String {
    match stop {
        None => "returns".into(),
        Some(Stop::Trap(message)) => format!("traps ({message})"),
        Some(Stop::NeverReturns) => "ends in a call that never returns".into(),
        Some(Stop::Exit(status)) => format!("exits with status {status}"),
        Some(Stop::Exhausted(limit)) => format!("reaches the limit on {limit}"),
        Some(Stop::Unsupported(what)) => format!("needs {what}"),
        Some(Stop::Undefined(what)) => format!("is undefined: {what}"),
        Some(Stop::Unreachable) => "reaches `unreachable`".into(),
        Some(Stop::Memory(error, _)) => error.describe("memory"),
    }
}

/// An event by what it is, with an `@` before a symbol.
fn event(name: &str) -> String {
    match name {
        _ if name.starts_with("the ") => name.into(),
        _ if name.contains(['.', ' ']) => format!("the call of {name}"),
        _ => format!("the call of @{name}"),
    }
}

impl<'a> Machine<'a> {
    /// Adds a line to the story of the run, if one is wanted in such detail.
    #[inline]
    pub(super) fn narrate(&mut self, is_detail: bool, line: impl FnOnce(&mut Self) -> String) {
        let is_wanted = self
            .world
            .plan
            .narrates
            .is_some_and(|details| !is_detail || details && self.world.phase != Phase::Setup);
        if is_wanted && self.world.narration.len() < MAX_LINES {
            let line = (self.own_site(), line(self));
            self.world.narration.push(line);
        }
    }

    pub(super) fn show_object(&self, address: u64) -> String {
        match (self.world.known.get(&address), self.memory.around(address)) {
            (Some(known), _) if known.storage == Storage::Box && known.ty == Ty::UNIT => {
                format!("the context of a closure (#{})", known.number)
            }
            (Some(known), _) => format!(
                "{} (#{})",
                story::describe(&self.types, known.storage, known.ty, 0),
                known.number
            ),
            (None, Some(it)) => story::describe(&self.types, it.storage, it.ty, it.size),
            (None, None) => "an object".into(),
        }
    }

    pub(super) fn show(&mut self, address: u64, ty: Ty) -> String {
        self.show_within(address, ty, MAX_DEPTH).unwrap_or_else(|_| "?".into())
    }

    fn show_within(&mut self, address: u64, ty: Ty, depth: u32) -> Result<String> {
        let layout = self.types.layout(ty)?;
        let state = self.state_at(address, layout)?;
        Ok(match (layout.shape, self.types.kind(ty)) {
            (Shape::Record([only]), _) => self.show_within(address, only.ty, depth)?,
            _ if depth == 0 || state == LAZY && layout.fields().is_empty() => "_".into(),
            (_, Kind::Nominal(it, _)) if it.path == "_StringObject" => "a string".into(),
            (Shape::Record(fields), _) => {
                format!("({})", self.show_fields(address, fields, depth)?)
            }
            _ if state != SET => "no value".into(),
            (Shape::Enum(cases), _) => match cases.all[self.case_at(cases, address)?] {
                case if case.layout.size == 0 || !cases.shared_bits().is_empty() => {
                    format!(".{}", case.name)
                }
                case => {
                    format!(".{}({})", case.name, self.show_within(address, case.ty, depth - 1)?)
                }
            },
            (Shape::OpaqueExistential, _) => {
                let (content, address) = self.open_opaque(address)?;
                self.show_within(address, content, depth - 1)?
            }
            (_, Kind::Code { .. } | Kind::Function { .. }) => "a closure".into(),
            (_, Kind::ThinMetatype(it)) => format!("{}.self", self.types.name(it, false)),
            (_, kind) => {
                let bytes = self.memory.view(address, layout.size.min(8) as usize)?.0;
                let bits = bytes.iter().rev().fold(0, |word, &byte| word << 8 | u64::from(byte));
                match kind {
                    Kind::Metatype(_) | Kind::ExistentialMetatype(_) => {
                        format!("{}.self", self.types.name(self.types.of_bits(bits)?, false))
                    }
                    Kind::Float(64) => f64::from_bits(bits).to_string(),
                    Kind::Float(32) => f32::from_bits(bits as u32).to_string(),
                    _ => self.show_word(bits, depth)?,
                }
            }
        })
    }

    fn show_fields(
        &mut self,
        base: u64,
        fields: &[crate::exact::types::Field<'a>],
        depth: u32,
    ) -> Result<String> {
        let mut parts = Vec::new();
        for field in fields {
            let value = self.show_within(base + u64::from(field.offset), field.ty, depth - 1)?;
            parts.push(if field.name.is_empty() {
                value
            } else {
                format!("{}: {value}", field.name)
            });
        }
        Ok(parts.join(", "))
    }

    fn show_word(&mut self, bits: u64, depth: u32) -> Result<String> {
        let Some((base, ty, storage)) = self
            .memory
            .around(bits & ADDRESS_BITS & !UNCOUNTED)
            .map(|it| (it.base, it.ty, it.storage))
        else {
            return Ok(bits.cast_signed().to_string());
        };
        let number =
            self.world.known.get(&base).map_or(String::new(), |it| format!(" #{}", it.number));
        if !self.types.is_class(ty)
            || matches!(storage, Storage::Stack | Storage::Static | Storage::Box)
        {
            return Ok(format!("an address in memory{number}"));
        }
        if self.types.arguments_of(ty, "__EmptyArrayStorage").is_some() {
            return Ok("[]".into());
        }
        if let Some(&[element]) = self.types.arguments_of(ty, "_ContiguousArrayStorage") {
            let (count, layout) = (self.memory.word(base + COUNT)?, self.types.layout(element)?);
            let start = base + u64::from(ELEMENTS.next_multiple_of(layout.align));
            let shown = (0..count.min(MAX_ELEMENTS)).map(|it| {
                self.show_within(start + it * u64::from(layout.stride()), element, depth - 1)
            });
            let shown = shown.collect::<Result<Vec<_>>>()?.join(", ");
            return Ok(format!("[{shown}{}]", if count > MAX_ELEMENTS { ", ..." } else { "" }));
        }
        let shared =
            if self.world.handles.iter().any(|it| it.object == base) { " (shared)" } else { "" };
        let fields = self.types.instance_layout(ty)?.fields();
        let fields = if fields.is_empty() || depth < 3 {
            String::new()
        } else {
            format!(" {{{}}}", self.show_fields(base, fields, depth - 1)?)
        };
        Ok(format!("{}{number}{shared}{fields}", self.types.name(ty, false)))
    }
}

impl<'a> Examiner<'a> {
    /// Repeats the runs that show `defect`, and puts it into words.
    pub(super) fn explain(
        &mut self,
        mut pairing: Pairing<'a>,
        defect: &Defect<'a>,
        sample: &mut Sample<'a>,
    ) -> Finding {
        pairing.plan.narrates = Some(false);
        let before = self.machine.run_job(&pairing.original(), sample);
        let lines = self.machine.world.narration.iter().map(|(_, line)| line);
        let input = lines
            .take_while(|line| line.starts_with('%') && !pairing.plan.is_closed)
            .cloned()
            .collect();
        let mut after = self.machine.run_job(&pairing.optimized(&before), sample);
        let watched = match defect {
            Defect::Undefined(Stop::Memory(_, address)) | Defect::Count(address, ..) => *address,
            Defect::Survivor => after.survivors.iter().copied().max().unwrap_or(0),
            _ => 0,
        };
        if watched != 0 {
            after = self.machine.run_job(&Job { watched, ..pairing.optimized(&before) }, sample);
        }
        let runs = Runs { pairing, before, after };
        let mut finding = self.describe(&runs, defect, watched);
        for event in self.machine.watch.events() {
            let count =
                event.count.map(|count| format!(" to a count of {count}")).unwrap_or_default();
            let (place, text) = (event.place, format!("{}{count}", event.what));
            let is_inside = place.is_some();
            let text = if is_inside { text } else { format!("{text} by the outside world") };
            finding.remarks.push(Remark { is_after: true, place, text, is_primary: false });
        }
        Finding {
            input,
            is_original_clean: runs.before.stop.is_none()
                && pairing.plan.tears_down
                && runs.before.leftovers().is_empty(),
            ..finding
        }
    }

    fn describe(&mut self, runs: &Runs<'a>, defect: &Defect<'a>, watched: u64) -> Finding {
        let (machine, Runs { before, after, .. }) = (&self.machine, runs);
        let here = |text: &str| vec![remark(true, after.site, text, true)];
        let returned = after.record.events.iter().rev().find_map(|event| event.2);
        let (verdict, kind, message, remarks) = match defect {
            Defect::Undefined(Stop::Memory(error, _)) => {
                let text = if after.site.is_some() {
                    "here"
                } else {
                    "the caller meets it, after the return"
                };
                (
                    Verdict::MemoryError,
                    error.kind(),
                    machine.watch.describe(*error, &machine.types),
                    here(text),
                )
            }
            Defect::Undefined(stop) => (
                Verdict::MemoryError,
                "undefined-behaviour",
                format!("the optimized run {}", ending(Some(stop))),
                here("here"),
            ),
            Defect::Mismatch(first) => {
                return mismatch(runs, after.mismatch.as_ref().unwrap_or(first));
            }
            Defect::Ending => {
                let (was, is) = (ending(before.stop.as_ref()), ending(after.stop.as_ref()));
                let kind = if matches!(after.stop, Some(Stop::Exhausted(_))) {
                    "endless"
                } else {
                    "stops-early"
                };
                let remarks =
                    [here(&is), vec![remark(false, before.site, was.clone(), false)]].concat();
                (
                    Verdict::ResultMismatch,
                    kind,
                    format!("the optimized run {is}, where the original {was}"),
                    remarks,
                )
            }
            Defect::FinalValue(symbol) => {
                let message = format!(
                    "once all deinits have run, @{symbol} has another value than in the original"
                );
                (
                    Verdict::ResultMismatch,
                    "different-memory",
                    message,
                    vec![remark(true, returned, "the function ends here", true)],
                )
            }
            &Defect::Count(object, count, was) => {
                let message = format!(
                    "{} ends with a count of {count}, and in the original with {was}",
                    machine.show_object(object)
                );
                let (verdict, kind) = if count > was {
                    (Verdict::Leak, "leak")
                } else {
                    (Verdict::MemoryError, "over-release")
                };
                (
                    verdict,
                    kind,
                    message,
                    vec![remark(true, returned, "the count is wrong when the function ends", true)],
                )
            }
            Defect::Survivor => {
                let message = format!("{} is never released", machine.show_object(watched));
                (
                    Verdict::Leak,
                    "leak",
                    message,
                    vec![remark(true, returned, "it is still alive when the function ends", true)],
                )
            }
            Defect::EarlyDeath(violation) => {
                let (kind, barrier) = match violation.barrier {
                    Barrier::Call(name, _) => ("early-death", format!("before {}", event(name))),
                    Barrier::WeakLoad(..) => {
                        ("early-death", "before a load of a weak or unowned reference".into())
                    }
                    Barrier::Access => {
                        ("early-death", "before an access to a global or through a pointer".into())
                    }
                    Barrier::Scope => (
                        "death-in-access",
                        "inside an access that did not contain its death".into(),
                    ),
                };
                let mut remarks = vec![remark(true, violation.death, "it dies here", true)];
                if violation.barrier != Barrier::Scope {
                    remarks.push(remark(true, violation.sites[1], "it must outlive this", false));
                    remarks.push(remark(false, violation.sites[0], "it is kept alive here", false));
                }
                (
                    Verdict::LifetimeShortened,
                    kind,
                    format!("{} dies {barrier}", machine.show_object(violation.object)),
                    remarks,
                )
            }
        };
        Finding { verdict, kind, message, is_original_clean: false, input: Vec::new(), remarks }
    }

    /// Runs the first version of `symbol` on one input. The error says why it cannot run.
    pub fn run(
        &mut self,
        symbol: &str,
        input: Input,
        trace: bool,
    ) -> std::result::Result<crate::Run, Judgement> {
        let refusal = |stop: &Stop| match stop {
            Stop::Unsupported(what) => Judgement::without_runs(Verdict::Unsupported, what),
            _ => Judgement::without_runs(
                Verdict::Inconclusive,
                format!("making its input {}", ending(Some(stop))),
            ),
        };
        let mut sample = Sample::new(input.0);
        let callee = self.variants(symbol, 0).map_err(|stop| refusal(&stop))?
            [usize::from(sample.style.is_trivial)];
        let plan = Plan { narrates: Some(trace), ..Plan::default() };
        let mut pairing = Pairing { callee, plan, moments: [0; 2], fuel: FUEL };
        let mut run = self.run_original(&mut pairing, &mut sample);
        let mut ending = ending(run.stop.as_ref());
        match &run.stop {
            Some(stop) if run.phase == Phase::Setup || matches!(stop, Stop::Unsupported(_)) => {
                return Err(refusal(stop));
            }
            &Some(Stop::Memory(error, watched)) => {
                run = self.machine.run_job(&Job { watched, ..pairing.original() }, &mut sample);
                ending = self.machine.watch.describe(error, &self.machine.types);
            }
            _ => {}
        }
        let line = |site: Option<&Site<'_>>| site.map_or(0, |it| it.instruction.line);
        let told = std::mem::take(&mut self.machine.world.narration)
            .into_iter()
            .map(|(site, text)| (line(site), text));
        let (input, events): (Vec<_>, Vec<_>) = told.partition(|(_, text)| text.starts_with('%'));
        let left = if pairing.plan.tears_down { run.leftovers() } else { Vec::new() };
        Ok(crate::Run {
            input: input.into_iter().map(|(_, text)| text).collect(),
            trace: if trace { events.clone() } else { Vec::new() },
            events,
            ending,
            line: line(run.site),
            clean: !matches!(run.stop, Some(Stop::Memory(..) | Stop::Undefined(_))),
            returned: run.stop.is_none(),
            leaks: left.into_iter().map(|object| self.machine.show_object(object)).collect(),
            leaves_hole: false,
            steps: run.steps,
        })
    }
}

fn mismatch(runs: &Runs<'_>, mismatch: &Mismatch<'_>) -> Finding {
    let Mismatch { position, expected, actual, path, event: (name, site) } = mismatch;
    let original = runs
        .before
        .record
        .events
        .iter()
        .rfind(|event| event.0 <= *position)
        .and_then(|event| event.2);
    let (kind, message, original) = match (expected, actual) {
        (Token::End, _) => {
            let message = format!(
                "the optimized run goes on to {}, where the original {}",
                event(name),
                ending(runs.before.stop.as_ref())
            );
            ("different-event", message, runs.before.site)
        }
        (Token::Event(was), _) => (
            "different-event",
            format!("the optimized run has {} where the original has {}", event(name), event(was)),
            original,
        ),
        _ => {
            let place = Vec::from_iter(path.iter().map(ToString::to_string)).join(", ");
            let place = if place.is_empty() { "the text".into() } else { place };
            let (expected, actual) = (expected.to_string(), actual.to_string());
            let values = if expected == actual {
                "is another one".into()
            } else {
                format!("is {actual}, and in the original {expected}")
            };
            (
                if path.len() > 2 { "different-memory" } else { "different-value" },
                format!("at {}, {place} {values}", event(name)),
                original,
            )
        }
    };
    let remarks = vec![
        remark(true, *site, "the runs differ here", true),
        remark(false, original, "the original gets here", false),
    ];
    Finding {
        verdict: Verdict::ResultMismatch,
        kind,
        message,
        is_original_clean: false,
        input: Vec::new(),
        remarks,
    }
}
