//! Times a chain of ten per-pixel filters beside a chain of one, and beside the ten drawn one by one.
//!
//! Usage: `cargo bench -p uniformly-bench --features vulkan --bench joined`. Without the feature, it times only OpenGL.

use std::time::{Duration, Instant};

use uniformly::{
    Chain, Format, Gl, Gpu, Meaning, Result, Target, Texture,
    glam::{UVec2, uvec2},
    image::catalog,
};

const SIZE: UVec2 = uvec2(1920, 1080);
/// A fast GPU draws until this much time has passed, so that waiting for it does not count.
const LEAST_TIME: Duration = Duration::from_millis(10);
const ROUNDS: usize = 7;

/// Filters that take a few multiplications each. A chain of ten has each of them twice.
const SIMPLE: &str = "exposure saturation hue vignette opacity";
/// Three of these encode the colour and decode it again, which takes six powers.
const DIFFERENT: &str = "exposure white_balance contrast saturation hue levels color_matrix vignette tone_map opacity";

/// What the input and the target both are.
struct Kind {
    name: &'static str,
    format: Format,
    meaning: Meaning,
}

const KINDS: [Kind; 3] = [
    Kind { name: "`Rgba8`, not converted", format: Format::Rgba8, meaning: Meaning::Unknown },
    Kind { name: "`Rgba8`, encoded", format: Format::Rgba8, meaning: Meaning::Encoded },
    Kind { name: "`Srgba8`", format: Format::Srgba8, meaning: Meaning::Linear },
];

/// A chain that runs every pass at every draw. Unless `joins`, their GLSL is edited, and so each is drawn alone.
fn chain_of(filters: &str, length: usize, joins: bool) -> Chain {
    let mut chain = Chain::new();
    chain.set_skipping(false);
    for name in filters.split(' ').cycle().take(length) {
        let mut filter = catalog().make(name).expect("a shipped filter");
        if !joins {
            filter.replace_glsl(filter.glsl().expect("a shader").clone().define("EDITED", 1));
        }
        chain.push_boxed(filter);
    }
    chain
}

struct Pictures {
    photo: Texture,
    target: Target,
}

impl Pictures {
    fn new(gpu: &mut Gpu, kind: &Kind) -> Result<Self> {
        let bytes: Vec<u8> = (0..4 * SIZE.element_product()).map(|index| (index % 251) as u8).collect();
        let photo = Texture::new(gpu, SIZE, kind.format, &bytes)?;
        photo.set_meaning(kind.meaning);
        Ok(Self { photo, target: Target::new(gpu, SIZE, kind.format)? })
    }

    /// The time of `count` draws. Reading one pixel back waits for the GPU.
    fn time(&self, gpu: &mut Gpu, chain: &mut Chain, count: u32) -> Result<Duration> {
        let start = Instant::now();
        for _ in 0..count {
            chain.draw(gpu, &self.photo.sampler(), &self.target)?;
        }
        self.target.region(UVec2::ZERO, UVec2::ONE).read(gpu)?;
        Ok(start.elapsed())
    }

    /// The least time of one draw of each chain, in milliseconds. The chains take turns, so that all meet the same load.
    fn best_times<const N: usize>(&self, gpu: &mut Gpu, mut chains: [Chain; N]) -> Result<[f64; N]> {
        let mut counts = [1; N];
        for (chain, count) in chains.iter_mut().zip(&mut counts) {
            // The first draw links the programs.
            self.time(gpu, chain, 1)?;
            while self.time(gpu, chain, *count)? < LEAST_TIME {
                *count *= 2;
            }
        }
        let mut least = [f64::INFINITY; N];
        for _ in 0..ROUNDS {
            for (index, chain) in chains.iter_mut().enumerate() {
                let time = self.time(gpu, chain, counts[index])? / counts[index];
                least[index] = least[index].min(1e3 * time.as_secs_f64());
            }
        }
        Ok(least)
    }
}

fn print_table(gpu: &mut Gpu) -> Result<()> {
    println!("{}, in ms at {}x{}\n", gpu.name(), SIZE.x, SIZE.y);
    println!(
        "| Pictures | One | Ten simple | Ratio | Ten different | Ratio | One, not joined | Ten simple, not joined |"
    );
    println!("|---|---|---|---|---|---|---|---|");
    for kind in &KINDS {
        let chains = [
            chain_of(SIMPLE, 1, true),
            chain_of(SIMPLE, 10, true),
            chain_of(DIFFERENT, 10, true),
            chain_of(SIMPLE, 1, false),
            chain_of(SIMPLE, 10, false),
        ];
        let [one, simple, different, one_alone, simple_alone] = Pictures::new(gpu, kind)?.best_times(gpu, chains)?;
        let beside_one = |time: f64| format!("{time:.3} | {:.2}", time / one);
        let (name, simple, different) = (kind.name, beside_one(simple), beside_one(different));
        println!("| {name} | {one:.3} | {simple} | {different} | {one_alone:.3} | {simple_alone:.3} |");
    }
    println!();
    Ok(())
}

fn main() -> Result<()> {
    print_table(&mut *Gl::headless()?)?;
    #[cfg(feature = "vulkan")]
    print_table(&mut *uniformly::Vulkan::headless()?)?;
    Ok(())
}
