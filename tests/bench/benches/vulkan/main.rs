//! Measures what a draw costs the CPU on Vulkan, beside hand-written ash and wgpu.
//!
//! Usage: `cargo bench -p uniformly-bench --features vulkan --bench vulkan [-- GROUP.. --seconds N]`

#[path = "../shared/arguments.rs"]
mod arguments;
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
use workload::{COLUMNS, Changed, Column, Coverage, DRAWS};

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

/// The width and the height of every target.
const SIDE: u32 = 256;
const MIN_ROUNDS: usize = 15;

/// The times from the start of a frame.
#[derive(Clone, Copy)]
struct Times {
    /// The time until the commands were recorded.
    recorded: Duration,
    /// The time until they were submitted too.
    submitted: Duration,
}

/// One way to draw the workload.
trait Row {
    /// Clears the target, issues the draws, submits them, and waits for the GPU.
    fn frame(&mut self, changed: Changed, number: usize) -> Result<Times>;

    /// The RGBA bytes of the last frame, from clip y = -1 up.
    fn picture(&mut self) -> Result<Vec<u8>>;
}

struct NamedRow {
    name: &'static str,
    row: Box<dyn Row>,
}

/// Rows that are compared with the first of them, which is written by hand in ash.
type Group = Vec<NamedRow>;

struct Part {
    name: &'static str,
    group: fn(&mut Vulkan, &Wgpu, Coverage) -> Result<Group>,
}

const PARTS: [Part; 3] = [
    Part { name: "plain", group: plain },
    Part { name: "push", group: pushing },
    Part { name: "meshes", group: meshes },
];

fn named(name: &'static str, row: Box<dyn Row>) -> NamedRow {
    NamedRow { name, row }
}

/// The rows that keep all values in one uniform buffer.
fn plain(vulkan: &mut Vulkan, wgpu: &Wgpu, coverage: Coverage) -> Result<Group> {
    Ok(vec![
        named("ash, with a ring and dynamic offsets", Box::new(ByHand::<false>::new(vulkan, coverage)?)),
        named("**`bound`, by setter**", ours::by_setter(vulkan, coverage)?),
        named("**`bound`, by assignment**", ours::by_assignment(vulkan, coverage)?),
        named("wgpu, with dynamic offsets", Box::new(WithWgpu::<false>::new(wgpu, coverage))),
    ])
}

/// The rows that push the two values that change most.
fn pushing(vulkan: &mut Vulkan, wgpu: &Wgpu, coverage: Coverage) -> Result<Group> {
    Ok(vec![
        named("ash, pushing two", Box::new(ByHand::<true>::new(vulkan, coverage)?)),
        named("**`bound` with `push`, by setter**", ours::pushing(vulkan, coverage)?),
        named("wgpu, with two immediates", Box::new(WithWgpu::<true>::new(wgpu, coverage))),
    ])
}

/// The rows that bind a mesh for each draw.
fn meshes(vulkan: &mut Vulkan, wgpu: &Wgpu, coverage: Coverage) -> Result<Group> {
    Ok(vec![
        named("ash, binding a mesh", Box::new(ByHand::<false, true>::new(vulkan, coverage)?)),
        named("**`draw_meshes`, by setter**", ours::meshes_by_setter(vulkan, coverage)?),
        named("**`draw_meshes`, by assignment**", ours::meshes_by_assignment(vulkan, coverage)?),
        named("wgpu, binding a mesh", Box::new(WithWgpu::<false, true>::new(wgpu, coverage))),
    ])
}

/// Panics unless, in each column, every row draws the picture that the first does, and that is not blank.
fn assert_same_pictures(group: &mut Group) -> Result<()> {
    for Column { case, title } in COLUMNS {
        let mut first = None;
        for NamedRow { name, row } in &mut *group {
            row.frame(case, 1)?;
            let picture = row.picture()?;
            let first = first.get_or_insert_with(|| picture.clone());
            assert!(picture.iter().any(|&byte| byte > 0), "{name}, {title}: the picture is blank");
            let wrong = picture.iter().zip(first).filter(|(own, first)| own.abs_diff(**first) > 1).count();
            assert_eq!(wrong, 0, "{name}, {title}: the picture is not that of the first row");
        }
    }
    Ok(())
}

/// The best times of each row. The rows take turns, so that a change in the machine's load affects all alike.
fn measure(groups: &mut [Group], changed: Changed) -> Result<Vec<Times>> {
    let mut best = vec![Times { recorded: Duration::MAX, submitted: Duration::MAX }; groups.iter().flatten().count()];
    let began = Instant::now();
    for number in (0..).take_while(|&number| number < MIN_ROUNDS || began.elapsed() < arguments::time_per_column()) {
        for (NamedRow { row, .. }, best) in groups.iter_mut().flatten().zip(&mut best) {
            let times = row.frame(changed, number)?;
            best.recorded = best.recorded.min(times.recorded);
            best.submitted = best.submitted.min(times.submitted);
        }
    }
    Ok(best)
}

/// Prints the time that `choose` picks, as a multiple of that of the group's first row, and for one draw.
fn print_table(title: &str, groups: &[Group], columns: &[Vec<Times>], choose: fn(Times) -> Duration) {
    let titles = COLUMNS.map(|column| column.title).join(" | ");
    println!("\n| {title}, with this many changed | {titles} |\n|---|---|---|---|");
    let nanoseconds = |times| choose(times).as_nanos() as f64 / DRAWS as f64;
    let mut first_of_group = 0;
    for group in groups {
        for (index, NamedRow { name, .. }) in (first_of_group..).zip(group) {
            let cell = |column: &Vec<Times>| {
                let time = nanoseconds(column[index]);
                format!(" {:.2}x ({time:.1} ns) |", time / nanoseconds(column[first_of_group]))
            };
            println!("| {name} |{}", columns.iter().map(cell).collect::<String>());
        }
        first_of_group += group.len();
    }
}

fn main() -> Result<()> {
    let parts = arguments::chosen(&PARTS, |part| part.name);
    let vulkan = &mut Vulkan::headless()?;
    let wgpu = Wgpu::on_the_device_of(vulkan)?;
    println!("{}", vulkan.name());
    let mut groups = Vec::new();
    for Part { group, .. } in parts {
        assert_same_pictures(&mut group(vulkan, &wgpu, Coverage::Visible)?)?;
        groups.push(group(vulkan, &wgpu, Coverage::Nothing)?);
    }
    let columns = COLUMNS.iter().map(|column| measure(&mut groups, column.case)).collect::<Result<Vec<_>>>()?;
    print_table("Recording", &groups, &columns, |times| times.recorded);
    print_table("Recording and submitting", &groups, &columns, |times| times.submitted);
    Ok(())
}
