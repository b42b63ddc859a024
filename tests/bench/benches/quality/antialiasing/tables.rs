//! A scene's figures, and their Markdown.

use super::{Column, ROWS, Row};

pub struct Figures {
    pub scene: String,
    pub columns: Vec<Column>,
    /// The rows that the scene has something to say about.
    pub lines: Vec<Line>,
}

pub struct Line {
    pub row: &'static Row,
    /// One for each column.
    pub cells: Vec<f64>,
}

impl Figures {
    /// Gives each column the better of its own figures and those of its [alternative](Column::alternative).
    pub fn new(scene: String, columns: &[Column], mut lines: Vec<Line>) -> Self {
        for (own, column) in columns.iter().enumerate() {
            let Some(other) = columns.iter().position(|&other| Some(other) == column.alternative()) else { continue };
            for Line { row, cells } in &mut lines {
                if row.unit.sign() * (cells[other] - cells[own]) > 0.0 {
                    cells[own] = cells[other];
                }
            }
        }
        Self { scene, columns: columns.to_vec(), lines }
    }

    /// Each row's mean over the scenes that have it.
    pub fn mean(scenes: &[Self]) -> Self {
        let columns = scenes[0].columns.clone();
        let mean_line = |row: &'static Row| {
            let lines: Vec<_> = scenes.iter().filter_map(|scene| scene.line(row.name)).collect();
            let mean = |column| lines.iter().map(|line| line.cells[column]).sum::<f64>() / lines.len() as f64;
            (!lines.is_empty()).then(|| Line { row, cells: (0..columns.len()).map(mean).collect() })
        };
        Self { scene: "Mean".into(), lines: ROWS.iter().filter_map(mean_line).collect(), columns }
    }

    pub fn cell(&self, row: &str, column: Column) -> Option<f64> {
        Some(self.line(row)?.cells[self.columns.iter().position(|&other| other == column)?])
    }

    pub fn table(&self, is_shown: impl Fn(Column) -> bool) -> String {
        let columns: Vec<_> = self.columns.iter().copied().filter(|&column| is_shown(column)).collect();
        let mut heading = vec![format!("{}, in dB unless stated", self.scene)];
        heading.extend(columns.iter().map(|column| column.name()));
        let cells = |row: &Row| {
            let mut cells = vec![row.name.to_owned()];
            for &column in &columns {
                cells.push(row.unit.format(self.cell(row.name, column)?));
            }
            Some(cells)
        };
        markdown(&heading, ROWS.iter().filter_map(cells))
    }

    fn line(&self, row: &str) -> Option<&Line> {
        self.lines.iter().find(|line| line.row.name == row)
    }
}

pub fn markdown(heading: &[String], rows: impl Iterator<Item = Vec<String>>) -> String {
    let line = |cells: &[String]| format!("| {} |\n", cells.join(" | "));
    let body: String = rows.map(|cells| line(&cells)).collect();
    format!("{}|{}\n{body}", line(heading), "---|".repeat(heading.len()))
}
