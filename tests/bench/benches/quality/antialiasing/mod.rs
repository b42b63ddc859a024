//! `Taa` and `Upscale`, beside supersampling, the textbook's TAA and FSR 2.
//!
//! A scene is filmed in several takes. Each [column](columns) makes its pictures of a take, and each [row](rows) of that
//! take measures them against the [`Truth`].

mod columns;
#[cfg(feature = "fsr2")]
mod flip;
mod pictures;
mod rows;
mod scenes;
mod tables;
mod targets;
mod truth;
#[cfg(feature = "fsr2")]
mod viewer;

use std::{
    fs,
    path::Path,
    thread::{self, JoinHandle},
    time::Instant,
};

pub use columns::{Column, TAA, UPSCALE};
use rows::{ROWS, Row, Take};
use scenes::Subject;
use tables::{Figures, Line};
use truth::Truth;
use uniformly::{Gpu, glam::UVec2};
use uniformly_tests::quality::{Clip, Contender, Film, Picture, Scene};

/// Compares the columns on the chosen scenes. With FSR 2, which needs Vulkan, everything is drawn there.
pub fn run(columns: &[Column], size: UVec2, folder: &Path) {
    let compare = |gpu: &mut Gpu| Contest::new(columns, size, folder).run(gpu);
    #[cfg(feature = "fsr2")]
    let figures = crate::fsr2::with_device(|vulkan| Ok(compare(vulkan))).unwrap();
    #[cfg(not(feature = "fsr2"))]
    let figures = compare(&mut uniformly::Gl::headless().unwrap());

    let mean = Figures::mean(&figures);
    println!("\n{}", mean.table(|column| !column.is_aside()));
    println!("{}", targets::table(&figures));
    for fixed in figures.iter().filter(|figures| Scene::ALL.map(scenes::name).contains(&figures.scene)) {
        println!("{}", fixed.table(|column| !column.is_aside()));
    }
    println!("{}", mean.table(Column::is_aside));
    println!("{}", pictures::legend(columns));
}

struct Contest<'a> {
    columns: &'a [Column],
    /// One for each column.
    contenders: Vec<Contender>,
    size: UVec2,
    folder: &'a Path,
    /// The threads that save pictures, which would otherwise keep a fast GPU waiting.
    saving: Vec<JoinHandle<()>>,
}

impl<'a> Contest<'a> {
    fn new(columns: &'a [Column], size: UVec2, folder: &'a Path) -> Self {
        Self {
            columns,
            contenders: columns.iter().map(|column| column.contender()).collect(),
            size,
            folder,
            saving: Vec::new(),
        }
    }

    fn run(mut self, gpu: &mut Gpu) -> Vec<Figures> {
        eprintln!("Antialiasing on {}", gpu.name());
        let score = |subject: Subject| {
            let start = Instant::now();
            let folder = self.folder.join(subject.name());
            let lines = self.score_scene(gpu, subject, &folder);
            let figures = Figures::new(subject.name(), self.columns, lines);
            fs::create_dir_all(&folder).unwrap();
            fs::write(folder.join("figures.md"), figures.table(|_| true)).unwrap();
            eprintln!("{} took {:.1?}", figures.scene, start.elapsed());
            figures
        };
        let figures = scenes::chosen().into_iter().map(score).collect();
        for thread in self.saving {
            thread.join().unwrap();
        }
        figures
    }

    fn score_scene(&mut self, gpu: &mut Gpu, subject: Subject, folder: &Path) -> Vec<Line> {
        let mut lines = Vec::new();
        // The clips are kept to the end, so that they share one program, and takes of one shot share its references.
        let mut clips: Vec<Clip> = Vec::new();
        for take in subject.takes() {
            let ids = pictures::frames_of(take);
            match subject {
                Subject::Traced(scene) => {
                    if !clips.iter().any(|clip| clip.shot == take.shot()) {
                        clips.push(Clip::new(scene, take.shot(), self.size));
                    }
                    let clip = clips.iter_mut().find(|clip| clip.shot == take.shot()).unwrap();
                    clip.exposure = take.exposure();
                    let references = ids.iter().map(|&id| (*clip.reference(gpu, id)).clone()).collect();
                    let truth = Truth::of_clip(gpu, clip, take);
                    lines.extend(self.score_take(gpu, clip, take, references, &truth, folder));
                }
                #[cfg(feature = "fsr2")]
                Subject::Viewer => {
                    let film = &mut viewer::Showroom::new(gpu, self.size);
                    let references: Vec<_> = ids.iter().map(|&id| film.mean_of_samples(gpu, id, 64)).collect();
                    let truth = Truth { references: scored(take, &references), ..Truth::default() };
                    lines.extend(self.score_take(gpu, film, take, references, &truth, folder));
                }
            }
        }
        lines
    }

    /// `references` holds the true picture of each of the take's [frames](pictures::frames_of).
    fn score_take(
        &mut self,
        gpu: &mut Gpu,
        film: &mut dyn Film,
        take: Take,
        references: Vec<Picture>,
        truth: &Truth,
        folder: &Path,
    ) -> Vec<Line> {
        let ids = pictures::frames_of(take);
        let reels: Vec<_> = self.contenders.iter_mut().map(|contender| contender.pictures(gpu, film, &ids)).collect();
        let rows: Vec<&Row> = ROWS.iter().filter(|row| row.take == take).collect();
        let measure = |reel: &[Picture]| -> Vec<Option<f64>> {
            let scored = scored(take, reel);
            rows.iter().map(|row| (row.measure)(&scored, truth)).collect()
        };
        // On a fast GPU, measuring takes longer than drawing.
        let by_column: Vec<_> = thread::scope(|scope| {
            let threads: Vec<_> = reels.iter().map(|reel| scope.spawn(|| measure(reel))).collect();
            threads.into_iter().map(|thread| thread.join().unwrap()).collect()
        });
        let (columns, folder) = (self.columns.to_vec(), folder.to_owned());
        self.saving.push(thread::spawn(move || pictures::save(take, &references, &columns, &reels, &folder)));
        let line = |(index, &row)| {
            Some(Line { row, cells: by_column.iter().map(|cells: &Vec<_>| cells[index]).collect::<Option<_>>()? })
        };
        rows.iter().enumerate().filter_map(line).collect()
    }
}

/// Those of a take's [frames](pictures::frames_of) that count.
fn scored(take: Take, reel: &[Picture]) -> Vec<Picture> {
    let frames = pictures::frames_of(take).into_iter().zip(reel);
    frames
        .filter(|(id, _)| take.shot().scored().any(|scored| scored == *id))
        .map(|(_, picture)| picture.clone())
        .collect()
}
