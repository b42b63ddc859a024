//! Finds the constants of `Taa` and `Upscale`: `cargo run --release -p uniformly-tuner -- tune taa`, from the
//! repository's root.
//!
//! It runs the shipped GLSL as it is on disk, with the constants of `tuning.glsl` turned into uniforms. `footage` makes
//! the scenes, `loss` says what is wrong with a picture, and `search` lowers that.

mod constants;
mod filter;
mod footage;
mod loss;
mod model;
mod search;

use std::{error::Error, path::PathBuf};

use clap::{Parser, ValueEnum};
use uniformly::Gl;

use crate::{
    constants::Constants,
    filter::{Candidate, Variant},
    footage::Purpose,
    search::Trainer,
};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
enum Task {
    /// Lowers the loss on the training scenes, and writes each better set of constants to `tuning.glsl`.
    Tune,
    /// Prints each row of the loss, on scenes that are never trained on.
    Report,
    /// Sets each constant to 0 in turn, and prints what that costs.
    Prune,
}

#[derive(Parser)]
struct Arguments {
    task: Task,
    variant: Variant,
    /// How many rounds of reels to use. A round has a reel for each kind of shot.
    #[arg(long, default_value_t = 2)]
    rounds: u32,
    /// How many scenes a reel has.
    #[arg(long, default_value_t = 8, value_parser = clap::value_parser!(u32).range(1..=60))]
    scenes: u32,
    /// The most steps of the search.
    #[arg(long, default_value_t = 12)]
    steps: u32,
    /// Tunes or prunes only these constants.
    #[arg(long, value_delimiter = ',')]
    only: Vec<String>,
    /// The folder of the crate `uniformly`, whose GLSL is run and whose constants are written.
    #[arg(long, default_value = "runtime")]
    runtime: PathBuf,
    /// Saves the last frame of each reel in this folder.
    #[arg(long)]
    pictures: Option<PathBuf>,
}

fn main() -> Result<()> {
    let arguments = Arguments::parse();
    let mut constants = Constants::open(&arguments.runtime, arguments.variant)?;
    let chosen = constants.indices_of(&arguments.only)?;
    let gpu = &mut Gl::headless()?;
    let purpose = if arguments.task == Task::Report { Purpose::Reporting } else { Purpose::Training };
    let mut trainer = Trainer {
        reels: footage::shoot(gpu, arguments.variant, purpose, arguments.rounds, arguments.scenes)?,
        candidate: Candidate::new(&arguments.runtime, arguments.variant, &constants)?,
        gpu,
    };
    match arguments.task {
        Task::Tune => trainer.tune(&mut constants, &chosen, arguments.steps)?,
        Task::Report => print!("{}", trainer.score(&constants.values)?),
        Task::Prune => trainer.prune(&constants, &chosen)?,
    }
    if let Some(folder) = &arguments.pictures {
        trainer.save_pictures(&constants.values, folder)?;
    }
    Ok(())
}
