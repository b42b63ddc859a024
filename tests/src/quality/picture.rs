//! Pictures as a screen would show them, and their errors.

use std::{borrow::Borrow, path::Path};

use uniformly::{
    Gpu, Target,
    glam::{UVec2, Vec3, Vec4, uvec2},
};

/// Texels in linear light, bottom row first.
#[derive(Clone, Debug, PartialEq)]
pub struct Picture {
    /// Its width and height.
    pub size: UVec2,
    /// Its texels.
    pub texels: Vec<Vec4>,
}

/// Some of a picture's pixels.
#[derive(Clone, Debug)]
pub struct Region(pub Vec<bool>);

impl Region {
    /// How many pixels it has.
    pub fn area(&self) -> usize {
        self.0.iter().filter(|inside| **inside).count()
    }
}

impl Picture {
    /// The first output of a target.
    pub fn read(gl: &mut Gpu, target: &Target) -> Self {
        Self { size: target.size(), texels: target.read(gl).unwrap() }
    }

    /// A picture whose texels are a function of their place.
    pub fn from_fn(size: UVec2, texel: impl Fn(UVec2) -> Vec4) -> Self {
        let texels = (0..size.element_product()).map(|index| texel(uvec2(index % size.x, index / size.x)));
        Self { size, texels: texels.collect() }
    }

    /// One texel.
    pub fn at(&self, place: UVec2) -> Vec4 {
        self.texels[(place.y * self.size.x + place.x) as usize]
    }

    /// The mean squared error in sRGB, after clipping to white.
    pub fn error(&self, reference: &Self) -> f64 {
        mean(self.differences(reference).map(squared))
    }

    /// [`error`](Self::error) within a region.
    pub fn error_in(&self, reference: &Self, region: &Region) -> f64 {
        assert_eq!(self.size, reference.size);
        let inside = self.texels.iter().zip(&reference.texels).zip(&region.0).filter(|(_, inside)| **inside);
        mean(inside.map(|((&own, &true_color), _)| squared(shown(own) - shown(true_color))))
    }

    /// The picture made `factor` times smaller, through a Gaussian with this deviation in the smaller one's pixels.
    pub fn shrunk_by_gaussian(&self, factor: u32, deviation: f32) -> Self {
        let reach = (3.0 * deviation * factor as f32) as u32;
        let along = |picture: &Self, axis: usize| {
            let mut size = picture.size;
            size[axis] /= factor;
            Self::from_fn(size, |place| {
                let first = (place[axis] * factor).saturating_sub(reach);
                let end = ((place[axis] + 1) * factor + reach).min(picture.size[axis]);
                let mut sum = Vec4::ZERO;
                let mut total = 0.0;
                for fine in first..end {
                    let distance = (fine as f32 + 0.5) / factor as f32 - (place[axis] as f32 + 0.5);
                    let weight = (-0.5 * (distance / deviation).powi(2)).exp();
                    sum += weight * picture.at(if axis == 0 { place.with_x(fine) } else { place.with_y(fine) });
                    total += weight;
                }
                sum / total
            })
        };
        along(&along(self, 0), 1)
    }

    /// A part, with each texel made `zoom` wide.
    pub fn crop(&self, origin: UVec2, size: UVec2, zoom: u32) -> Self {
        Self::from_fn(size * zoom, |place| self.at(origin + place / zoom))
    }

    /// Pictures of one size in rows of `columns`, from the top left, with white lines between them.
    pub fn sheet(pictures: &[Self], columns: u32) -> Self {
        let cell = pictures[0].size + 2;
        let rows = (pictures.len() as u32).div_ceil(columns);
        Self::from_fn(cell * uvec2(columns, rows) - 2, |place| {
            let index = place / cell;
            let inner = place % cell;
            let picture = pictures.get(((rows - 1 - index.y) * columns + index.x) as usize);
            picture.filter(|picture| inner.cmplt(picture.size).all()).map_or(Vec4::ONE, |picture| picture.at(inner))
        })
    }

    /// Saves it as an sRGB PNG, and makes the folder if need be.
    pub fn save(&self, path: &Path) {
        std::fs::create_dir_all(path.parent().unwrap()).unwrap();
        crate::save(path, self.size, &self.shown().map(|color| color.extend(1.0)).collect::<Vec<_>>());
    }

    /// The colours in sRGB, clipped to white.
    pub fn shown(&self) -> impl Iterator<Item = Vec3> {
        self.texels.iter().copied().map(shown)
    }

    /// One of the [shown](Self::shown) colours.
    pub fn shown_at(&self, place: UVec2) -> Vec3 {
        shown(self.at(place))
    }

    /// The [shown](Self::shown) colours as three bytes a pixel, top row first.
    pub fn bytes(&self) -> Vec<u8> {
        let top_first = self.texels.chunks(self.size.x as usize).rev().flatten();
        top_first.flat_map(|&texel| shown(texel).to_array().map(|channel| (255.0 * channel).round() as u8)).collect()
    }

    fn differences(&self, reference: &Self) -> impl Iterator<Item = Vec3> {
        assert_eq!(self.size, reference.size);
        self.shown().zip(reference.shown()).map(|(own, true_color)| own - true_color)
    }
}

/// The PSNR, in dB, of the mean of these squared errors.
pub fn psnr(errors: impl IntoIterator<Item = f64>) -> f64 {
    -10.0 * mean(errors).log10()
}

/// The PSNR of some frames within a region of each. Frames whose region is empty do not count.
pub fn psnr_within<'a>(
    pictures: &[Picture],
    references: &[impl Borrow<Picture>],
    regions: impl IntoIterator<Item = &'a Region>,
) -> f64 {
    let frames = pictures.iter().zip(references).zip(regions).filter(|(_, region)| region.area() > 0);
    psnr(frames.map(|((picture, reference), region)| picture.error_in(reference.borrow(), region)))
}

/// The root mean square of the change between successive pictures of a still scene, in 255ths of sRGB.
pub fn flicker(pictures: &[Picture]) -> f64 {
    255.0 * mean(pictures.windows(2).map(|pair| pair[0].error(&pair[1]))).sqrt()
}

fn shown(texel: Vec4) -> Vec3 {
    let encode = |x: f32| if x <= 0.003_130_8 { 12.92 * x } else { 1.055 * x.powf(1.0 / 2.4) - 0.055 };
    texel.truncate().map(|channel| encode(channel.clamp(0.0, 1.0)))
}

fn squared(difference: Vec3) -> f64 {
    f64::from(difference.length_squared()) / 3.0
}

fn mean(values: impl IntoIterator<Item = f64>) -> f64 {
    let (sum, count) = values.into_iter().fold((0.0, 0.0), |(sum, count), value| (sum + value, count + 1.0));
    assert!(count > 0.0, "there is nothing to measure");
    sum / count
}
