//! The report as one self-contained page. The template escapes all text.

use super::{Finding, Report, grouped};
use crate::finding::diff::shape;
use crate::finding::explain::{Moment, Timeline};
use crate::finding::listing::{Excerpt, Line};
use crate::record::{COVERAGE_SAMPLE, Status};
use askama::Template;
use similar::{Algorithm, DiffTag, capture_diff_slices};

/// A browser slows down past this many explanations. Further faults are only listed.
const MAX_EXPLAINED: usize = 100;

/// The chart's measures, in pixels.
const STEP_WIDTH: i64 = 44;
const PLOT_HEIGHT: i64 = 72;
const MARGIN: i64 = 30;

#[derive(Template)]
#[template(path = "report.html")]
struct Page<'a> {
    report: &'a Report,
    faults: Vec<Fault<'a>>,
    sample: u64,
}

struct Fault<'a> {
    finding: &'a Finding,
    rows: Vec<Row<'a>>,
    charts: Vec<Chart<'a>>,
}

/// A line of each program, side by side.
struct Row<'a> {
    sides: [Option<&'a Line>; 2],
    differs: bool,
}

struct Chart<'a> {
    title: String,
    width: i64,
    /// The count as a step line, in SVG's path syntax.
    path: String,
    points: Vec<Point<'a>>,
}

struct Point<'a> {
    x: i64,
    y: i64,
    moment: &'a Moment,
}

impl Report {
    pub(crate) fn html(&self) -> String {
        let faults = self.all().take(MAX_EXPLAINED).map(Fault::of).collect();
        let page = Page { report: self, faults, sample: COVERAGE_SAMPLE };
        page.render().expect("a string takes any text")
    }
}

impl Page<'_> {
    fn count(&self, number: impl std::borrow::Borrow<u64>) -> String {
        grouped(number)
    }

    fn tiles(&self) -> [(Status, usize); 3] {
        [Status::New, Status::Known, Status::Fixed]
            .map(|status| (status, self.report.count(status)))
    }

    fn kinds_executed(&self) -> usize {
        self.report.coverage.values().filter(|coverage| coverage.executed > 0).count()
    }
}

impl<'a> Fault<'a> {
    fn of(finding: &'a Finding) -> Fault<'a> {
        let explanation = &finding.example.explanation;
        let moments = explanation.timelines.iter().flat_map(|timeline| &timeline.moments);
        let highest = moments.map(|moment| moment.count).max().unwrap_or(0).max(1);
        Fault {
            finding,
            rows: side_by_side(&explanation.before, explanation.after.as_ref()),
            charts: explanation.timelines.iter().map(|line| Chart::of(line, highest)).collect(),
        }
    }
}

fn side_by_side<'a>(before: &'a Excerpt, after: Option<&'a Excerpt>) -> Vec<Row<'a>> {
    let Some(after) = after else {
        return before
            .lines
            .iter()
            .map(|line| Row { sides: [Some(line), None], differs: false })
            .collect();
    };
    let shapes =
        |excerpt: &Excerpt| excerpt.lines.iter().map(|line| shape(&line.text)).collect::<Vec<_>>();
    let mut rows = Vec::new();
    for op in capture_diff_slices(Algorithm::Patience, &shapes(before), &shapes(after)) {
        let (tag, old, new) = op.as_tag_tuple();
        let (old, new) = (&before.lines[old], &after.lines[new]);
        let row = |at| Row { sides: [old.get(at), new.get(at)], differs: tag != DiffTag::Equal };
        rows.extend((0..old.len().max(new.len())).map(row));
    }
    rows
}

impl<'a> Chart<'a> {
    fn of(timeline: &'a Timeline, highest: i64) -> Chart<'a> {
        let points: Vec<Point> = (0..)
            .zip(&timeline.moments)
            .map(|(index, moment)| Point {
                x: MARGIN + index * STEP_WIDTH,
                y: MARGIN + PLOT_HEIGHT - PLOT_HEIGHT * moment.count.clamp(0, highest) / highest,
                moment,
            })
            .collect();
        let segment = |(index, point): (usize, &Point)| match index {
            0 => format!("M{} {}", point.x, point.y),
            _ => format!("H{}V{}", point.x, point.y),
        };
        Chart {
            title: format!(
                "{}: {}",
                if timeline.is_after { "After" } else { "Before" },
                timeline.object
            ),
            width: MARGIN + STEP_WIDTH * points.len().max(1) as i64,
            path: points.iter().enumerate().map(segment).collect(),
            points,
        }
    }
}
