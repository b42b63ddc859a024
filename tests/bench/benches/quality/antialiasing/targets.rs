//! What the filters aim for, and the single scene in which each aim is furthest from being met.

use super::{
    Figures,
    columns::{self, Column},
    rows::{self, Row, Take, Unit},
    tables::markdown,
};

/// The most levels of a ring that go unseen.
const UNSEEN_RING: f64 = 4.0;

/// What a figure must be at least as good as.
#[derive(Clone, Copy)]
enum Bar {
    /// Another column's figure in the same row, bettered by `lead`.
    Column {
        other: Column,
        lead: f64,
    },
    /// The same column's figure in another row, bettered by `lead`.
    Row {
        other: &'static str,
        lead: f64,
    },
    Figure(f64),
}

struct Target {
    aim: &'static str,
    column: Column,
    covers: fn(&Row) -> bool,
    bar: Bar,
}

/// One figure that a target covers.
struct Case<'a> {
    scene: &'a str,
    row: &'static Row,
    figure: f64,
    needed: f64,
}

impl Case<'_> {
    fn slack(&self) -> f64 {
        self.row.unit.sign() * (self.figure - self.needed)
    }
}

fn targets() -> Vec<Target> {
    let [taa, highest, upscale] = [columns::STANDARD_TAA, columns::HIGHEST_TAA, columns::UPSCALE_BY_2];
    let level_with = |other| Bar::Column { other, lead: 0.0 };
    let is_psnr = |row: &Row| row.unit == Unit::Decibels;
    let mut targets = vec![
        Target { aim: "ahead of FSR 2", column: taa, covers: |_| true, bar: level_with(columns::FSR2) },
        Target { aim: "ahead of FSR 2", column: upscale, covers: |_| true, bar: level_with(columns::FSR2_BY_2) },
        Target {
            aim: "1 dB over FSR 2, soft reference",
            column: taa,
            covers: |row| [rows::SOFT_PAN, rows::SOFT_DOLLY].contains(&row.name),
            bar: Bar::Column { other: columns::FSR2, lead: 1.0 },
        },
        Target { aim: "no worse than none", column: taa, covers: is_psnr, bar: level_with(columns::NO_ANTIALIASING) },
        Target { aim: "no worse than bilinear", column: upscale, covers: is_psnr, bar: level_with(columns::BILINEAR) },
        Target {
            aim: "within 1 dB of 4x supersampling",
            column: highest,
            covers: |row| [rows::PAN, rows::FAST_PAN, rows::DOLLY].contains(&row.name),
            bar: Bar::Column { other: columns::SUPERSAMPLING, lead: -1.0 },
        },
        Target {
            aim: "unbroken wires",
            column: taa,
            covers: |row| row.unit == Unit::PercentKept,
            bar: Bar::Figure(rows::UNBROKEN),
        },
    ];
    for column in [taa, upscale] {
        targets.push(Target {
            aim: "no ring",
            column,
            covers: |row| [rows::RING_IN_PAN, rows::RING_IN_DOLLY].contains(&row.name),
            bar: Bar::Figure(UNSEEN_RING),
        });
        targets.push(Target {
            aim: "within 0.5 dB at any exposure",
            column,
            covers: |row| matches!(row.take, Take::Exposed(_)),
            bar: Bar::Row { other: rows::PAN, lead: -0.5 },
        });
    }
    targets
}

impl Target {
    fn cases<'a>(&self, scenes: &'a [Figures]) -> Vec<Case<'a>> {
        let case = |figures: &'a Figures, row: &'static Row| {
            let needed = match self.bar {
                Bar::Column { other, lead } => figures.cell(row.name, other)? + row.unit.sign() * lead,
                Bar::Row { other, lead } => figures.cell(other, self.column)? + row.unit.sign() * lead,
                Bar::Figure(figure) => figure,
            };
            Some(Case { scene: &figures.scene, row, figure: figures.cell(row.name, self.column)?, needed })
        };
        let rows = rows::ROWS.iter().filter(|row| (self.covers)(row));
        rows.flat_map(|row| scenes.iter().filter_map(move |figures| case(figures, row))).collect()
    }
}

/// A line for each target, and for each unit among its rows, since figures of different units cannot be ranked.
pub fn table(scenes: &[Figures]) -> String {
    let mut lines = Vec::new();
    for target in targets() {
        let mut cases = target.cases(scenes);
        cases.sort_by_key(|case| case.row.unit as usize);
        for alike in cases.chunk_by(|a, b| a.row.unit == b.row.unit) {
            let worst = alike.iter().min_by(|a, b| a.slack().total_cmp(&b.slack())).unwrap();
            let met = alike.iter().filter(|case| case.slack() >= 0.0).count();
            lines.push(vec![
                format!("{}: {}", target.column.name(), target.aim),
                format!("{met} of {}", alike.len()),
                worst.scene.to_owned(),
                worst.row.name.to_owned(),
                worst.row.unit.format(worst.figure),
                worst.row.unit.format(worst.needed),
            ]);
        }
    }
    markdown(&["Target", "Met", "Worst scene", "Its row", "Has", "Needs"].map(String::from), lines.into_iter())
}
