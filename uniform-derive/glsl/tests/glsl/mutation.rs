//! Damaged shaders, from a fixed seed.

use std::panic;
use std::time::{Duration, Instant};

use crate::exercise::exercise;

const SEEDS: [&str; 3] =
    [include_str!("rare.frag"), include_str!("../../include/frame_history.glsl"), include_str!("seed.txt")];

const PIECES: [&str; 28] = [
    "(",
    ")",
    "[",
    "]",
    "{",
    "}",
    ",",
    ";",
    "\n",
    "\r",
    "\\\n",
    "/*",
    "*/",
    "//",
    "\"",
    "#",
    "##",
    "é",
    "\0",
    "$",
    "-",
    "4294967295u",
    " uniform ",
    " buffer ",
    " struct ",
    " defined ",
    "\n#else\n",
    "\n#include \"x\"\n",
];

/// Xorshift.
struct Random(u64);

impl Random {
    fn below(&mut self, bound: usize) -> usize {
        self.0 ^= self.0 << 13;
        self.0 ^= self.0 >> 7;
        self.0 ^= self.0 << 17;
        (self.0 % bound as u64) as usize
    }
}

#[test]
fn damaged_source_never_panics_hangs_or_makes_the_build_contradict_the_link() {
    let mut random = Random(0x9e37_79b9_7f4a_7c15);
    for _ in 0..1500 {
        let mut input = SEEDS[random.below(SEEDS.len())].as_bytes().to_vec();
        for _ in 0..=random.below(6) {
            let start = random.below(input.len() + 1);
            let donor = SEEDS[random.below(SEEDS.len())].as_bytes();
            let end = input.len().min(start + random.below(3) * random.below(12));
            let replacement = match random.below(4) {
                0 => vec![random.below(256) as u8; random.below(2)],
                1 => donor.iter().skip(random.below(donor.len())).take(random.below(60)).copied().collect(),
                _ => PIECES[random.below(PIECES.len())].into(),
            };
            input.splice(start..end, replacement);
        }
        let start = Instant::now();
        let held = panic::catch_unwind(|| exercise(&input)).is_ok();
        assert!(held && start.elapsed() < Duration::from_secs(10), "for {:?}", String::from_utf8_lossy(&input));
    }
}
