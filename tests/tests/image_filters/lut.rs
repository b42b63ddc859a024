//! `Lut`, on the GPU.

use std::fmt::Write;

use uniformly::{
    Staged,
    glam::{Vec3, vec3},
    image::{Cube, Lut, Space},
};
use uniformly_tests::on_each_api;

use crate::{cube_files, picture::*};

/// A table of noise, so that a wrong entry or a wrong way to interpolate shows.
struct Table {
    side: usize,
    domain: [Vec3; 2],
    entries: Vec<Vec3>,
}

impl Table {
    fn new(side: usize, axes: u32, domain: [Vec3; 2]) -> Self {
        let mut random = fastrand::Rng::with_seed(side as u64);
        // A long curve is smooth: as steep as noise, it would magnify the rounding of its input.
        let entry = |index: usize| match side {
            ..100 => vec3(random.f32(), random.f32(), random.f32()),
            _ => (vec3(9.0, 5.0, 7.0) * index as f32 / side as f32).map(f32::sin) * 0.5 + 0.5,
        };
        Self { side, domain, entries: (0..side.pow(axes)).map(entry).collect() }
    }

    /// The entries, as the lines of a `.cube` file.
    fn text(&self) -> String {
        let mut text = String::new();
        for entry in &self.entries {
            writeln!(text, "{} {} {}", entry.x, entry.y, entry.z).unwrap();
        }
        text
    }

    /// The entry at or below `rgb` along each axis, and the fraction of the way from there to the next.
    fn locate(&self, rgb: Vec3) -> ([usize; 3], Vec3) {
        let [least, most] = self.domain;
        let last = self.side as f32 - 1.0;
        let at = (rgb.clamp(least, most) - least) / (most - least) * last;
        let below = at.floor().min(Vec3::splat(last - 1.0));
        (below.to_array().map(|index| index as usize), at - below)
    }

    fn curves(&self, rgb: Vec3) -> Vec3 {
        let (below, fraction) = self.locate(rgb);
        Vec3::from([0, 1, 2].map(|c| self.entries[below[c]].lerp(self.entries[below[c] + 1], fraction[c])[c]))
    }

    fn tetrahedral(&self, rgb: Vec3) -> Vec3 {
        let (mut corner, fraction) = self.locate(rgb);
        let mut axes = [0, 1, 2];
        axes.sort_by(|&a, &b| fraction[b].total_cmp(&fraction[a]));
        let entry = |[r, g, b]: [usize; 3]| self.entries[r + self.side * (g + self.side * b)];
        let mut sum = entry(corner);
        for axis in axes {
            let from = entry(corner);
            corner[axis] += 1;
            sum += (entry(corner) - from) * fraction[axis];
        }
        sum
    }
}

#[test]
fn each_kind_of_table_is_interpolated_as_its_specification_says() {
    let picture = Picture::noise(6, 1.5);
    let unit = [Vec3::ZERO, Vec3::ONE];
    let odd = [vec3(0.1, -0.5, 0.0), vec3(0.9, 1.0, 2.0)];
    let plain = Table::new(5, 3, unit);
    let shifted = Table::new(2, 3, odd);
    let long = Table::new(4097, 1, odd);
    let shaper = Table::new(3, 1, [Vec3::ZERO, Vec3::splat(2.0)]);
    let shaped = Table::new(4, 3, [Vec3::splat(0.25), Vec3::ONE]);
    let domain = "DOMAIN_MIN 0.1 -0.5 0\nDOMAIN_MAX 0.9 1 2";
    let both = "LUT_1D_SIZE 3\nLUT_1D_INPUT_RANGE 0 2\nLUT_3D_SIZE 4\nLUT_3D_INPUT_RANGE 0.25 1";
    let cases: [(String, &dyn Fn(Vec3) -> Vec3); 4] = [
        (format!("LUT_3D_SIZE 5\n{}", plain.text()), &|rgb| plain.tetrahedral(rgb)),
        (format!("LUT_3D_SIZE 2\n{domain}\n{}", shifted.text()), &|rgb| shifted.tetrahedral(rgb)),
        (format!("{domain}\nLUT_1D_SIZE 4097\n{}", long.text()), &|rgb| long.curves(rgb)),
        (format!("{both}\n{}{}", shaper.text(), shaped.text()), &|rgb| shaped.tetrahedral(shaper.curves(rgb))),
    ];
    // One filter serves all contexts, so it must upload its tables again on each.
    let lut = std::cell::RefCell::new(Staged::new(Lut::default()));
    on_each_api(|gpu| {
        let lut = &mut *lut.borrow_mut();
        lut.source = picture.upload(gpu);
        if lut.table.path().is_none() {
            Picture::drawn(gpu, SIZE, |gpu, target| lut.draw(gpu, target)).assert_is("no-table", &picture, 1e-4);
        }
        for (text, formula) in &cases {
            lut.table = Cube::parse("test.cube", text.as_bytes()).unwrap();
            for (space, amount) in SPACES.into_iter().zip([1.0, 0.4]) {
                lut.space = space;
                lut.amount = amount;
                let reference = picture.map_in(space, |rgb| rgb.lerp(formula(rgb), amount));
                Picture::drawn(gpu, SIZE, |gpu, target| lut.draw(gpu, target)).assert_is("lut", &reference, 5e-4);
            }
        }

        lut.space = Space::Input;
        lut.amount = 1.0;
        let rotated = picture.map_rgb(|rgb| vec3(rgb.y, rgb.z, rgb.x).min(Vec3::ONE));
        for (name, bytes) in cube_files::variants() {
            lut.table = Cube::parse(name, &bytes).unwrap();
            Picture::drawn(gpu, SIZE, |gpu, target| lut.draw(gpu, target)).assert_is(name, &rotated, 1e-5);
        }
    });
}
