//! The scenes that are filmed, and the choice among them.

use uniformly_tests::quality::{Pace, Scene};

use super::rows::{ROWS, Take};

/// The tuner trains on the seeds below this one.
const FIRST_FRESH_SEED: u32 = 1_000_000;
/// This many generated scenes have particles, and as many have none.
const SEEDS_OF_A_KIND: usize = 2;

#[derive(Clone, Copy)]
pub enum Subject {
    Traced(Scene),
    #[cfg(feature = "fsr2")]
    Viewer,
}

impl Subject {
    pub fn name(self) -> String {
        match self {
            Self::Traced(scene) => name(scene),
            #[cfg(feature = "fsr2")]
            Self::Viewer => "viewer".into(),
        }
    }

    /// The takes that some row measures in this scene.
    pub fn takes(self) -> Vec<Take> {
        match self {
            Self::Traced(Scene::Wires(_)) => vec![Take::Wires],
            Self::Traced(_) => {
                let mut takes = Vec::new();
                for row in ROWS {
                    if matches!(row.take, Take::Shot(_) | Take::Exposed(_)) && !takes.contains(&row.take) {
                        takes.push(row.take);
                    }
                }
                takes
            }
            #[cfg(feature = "fsr2")]
            Self::Viewer => vec![Take::Viewer],
        }
    }
}

pub fn name(scene: Scene) -> String {
    match scene {
        Scene::Generated(seed) => format!("seed-{seed}"),
        Scene::Wires(pace) => format!("wires-{pace:?}").to_lowercase(),
        _ => format!("{scene:?}").to_lowercase(),
    }
}

/// The scenes whose names start with one of the words in `SCENES`, or all of them if that is not set.
pub fn chosen() -> Vec<Subject> {
    let mut subjects = all();
    if let Ok(words) = std::env::var("SCENES") {
        let names: Vec<_> = subjects.iter().map(|subject| subject.name()).collect();
        if let Some(unknown) = words.split(',').find(|word| !names.iter().any(|name| name.starts_with(word))) {
            crate::arguments::refuse(&format!("there is no scene `{unknown}`; choose from {}", names.join(", ")));
        }
        subjects.retain(|subject| words.split(',').any(|word| subject.name().starts_with(word)));
    }
    subjects
}

fn all() -> Vec<Subject> {
    let generated = |has_particles| {
        let fresh = (FIRST_FRESH_SEED..).map(Scene::Generated);
        fresh.filter(move |scene| scene.has_particles() == has_particles).take(SEEDS_OF_A_KIND)
    };
    let wires = [Pace::Slow, Pace::Medium, Pace::Fast].map(Scene::Wires);
    let traced = Scene::ALL.into_iter().chain(generated(false)).chain(generated(true)).chain(wires);
    let subjects = traced.map(Subject::Traced);
    #[cfg(feature = "fsr2")]
    let subjects = subjects.chain([Subject::Viewer]);
    subjects.collect()
}
