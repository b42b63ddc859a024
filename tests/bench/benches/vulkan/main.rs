//! What a draw costs the CPU on Vulkan, beside hand-written ash and wgpu: `cargo bench -p uniformly-bench --features
//! vulkan --bench vulkan`.

mod by_hand;
mod ours;
mod peers;
mod submitter;
mod with_wgpu;
#[path = "../shared/workload.rs"]
mod workload;

use std::time::{Duration, Instant};

use uniformly::Vulkan;

use by_hand::ByHand;
use with_wgpu::{Wgpu, WithWgpu};
use workload::{COLUMNS, Changed, DRAWS};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The width and the height of every target.
const SIDE: u32 = 256;
/// How long the rows of one column take turns.
const COLUMN: Duration = Duration::from_secs(4);
const LEAST_ROUNDS: usize = 15;

trait Row {
    /// Clears the target, issues the draws, submits them, and waits for the GPU. Returns the time until the commands were
    /// recorded, and until they were submitted.
    fn frame(&mut self, changed: Changed, number: usize) -> Result<[Duration; 2]>;

    /// The RGBA bytes of the last frame, from clip y = -1 up.
    fn picture(&mut self) -> Result<Vec<u8>>;
}

type Rows = Vec<(&'static str, Box<dyn Row>)>;

/// The rows with one uniform buffer, and those that push the two uniforms that change most. Each begins with its floor.
fn groups(vulkan: &mut Vulkan, wgpu: &Wgpu, is_visible: bool) -> Result<[Rows; 2]> {
    let plain: Rows = vec![
        ("ash, with a ring and dynamic offsets", Box::new(ByHand::<false>::new(vulkan, is_visible)?)),
        ("**`bound`, by setter**", ours::by_setter(vulkan, is_visible)?),
        ("**`bound`, by assignment**", ours::by_assignment(vulkan, is_visible)?),
        ("wgpu, with dynamic offsets", Box::new(WithWgpu::<false>::new(wgpu, is_visible))),
    ];
    let pushing: Rows = vec![
        ("ash, pushing two", Box::new(ByHand::<true>::new(vulkan, is_visible)?)),
        ("**`bound` with `push`, by setter**", ours::pushing(vulkan, is_visible)?),
        ("wgpu, with two immediates", Box::new(WithWgpu::<true>::new(wgpu, is_visible))),
    ];
    Ok([plain, pushing])
}

fn assert_same_pictures(groups: &mut [Rows]) -> Result<()> {
    for (changed, title) in COLUMNS {
        let mut first = None;
        for (name, row) in groups.iter_mut().flatten() {
            row.frame(changed, 1)?;
            let picture = row.picture()?;
            let first = first.get_or_insert_with(|| picture.clone());
            assert!(picture.iter().any(|&byte| byte > 0), "{name}, {title}: the picture is blank");
            let wrong = picture.iter().zip(first).filter(|(own, first)| own.abs_diff(**first) > 1).count();
            assert_eq!(wrong, 0, "{name}, {title}: the picture is not that of the first row");
        }
    }
    Ok(())
}

/// The best times of each row, in ns a draw. The rows take turns, so that a change in the load falls on all alike.
fn measure(groups: &mut [Rows], changed: Changed) -> Result<Vec<[f64; 2]>> {
    let (mut best, began) = (vec![[f64::MAX; 2]; groups.iter().flatten().count()], Instant::now());
    for number in (0..).take_while(|&number| number < LEAST_ROUNDS || began.elapsed() < COLUMN) {
        for ((_, row), best) in groups.iter_mut().flatten().zip(&mut best) {
            for (best, time) in best.iter_mut().zip(row.frame(changed, number)?) {
                *best = best.min(time.as_nanos() as f64 / DRAWS as f64);
            }
        }
    }
    Ok(best)
}

fn main() -> Result<()> {
    let vulkan = &mut Vulkan::headless()?;
    let wgpu = Wgpu::on_the_device_of(vulkan)?;
    println!("{}", vulkan.name());
    assert_same_pictures(&mut groups(vulkan, &wgpu, true)?)?;

    let mut groups = groups(vulkan, &wgpu, false)?;
    let columns = COLUMNS.iter().map(|&(changed, _)| measure(&mut groups, changed)).collect::<Result<Vec<_>>>()?;
    for (span, title) in ["Recording", "Recording and submitting"].into_iter().enumerate() {
        let names = COLUMNS.map(|(_, name)| name).join(" | ");
        println!("\n| {title}, with this many changed | {names} |\n|---|---|---|---|");
        let mut floor = 0;
        for rows in &groups {
            for (index, (name, _)) in (floor..).zip(rows) {
                let cell = |times: &Vec<[f64; 2]>| {
                    format!(" {:.2}x ({:.1} ns) |", times[index][span] / times[floor][span], times[index][span])
                };
                println!("| {name} |{}", columns.iter().map(cell).collect::<String>());
            }
            floor += rows.len();
        }
    }
    Ok(())
}
