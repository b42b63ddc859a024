//! The measures, as rows of the tables.

use uniformly_tests::quality::{LampSurroundings, Picture, Region, Regions, Shot, flicker, psnr, psnr_within};

use super::Truth;

/// A region with fewer pixels in all its frames says more about luck than about the filter.
const FEWEST_PIXELS: usize = 60;
/// A wire has a gap where it keeps less than this percentage of its light. 4x supersampling stays above it.
pub const UNBROKEN: f64 = 25.0;

/// One run of every column over one shot.
#[derive(Clone, Copy, PartialEq)]
pub enum Take {
    Shot(Shot),
    /// A pan, in which the filters are given the light multiplied by this.
    Exposed(f32),
    /// A pan over the wires.
    Wires,
    /// A pan in the viewer.
    #[cfg(feature = "fsr2")]
    Viewer,
}

impl Take {
    pub fn shot(self) -> Shot {
        if let Self::Shot(shot) = self { shot } else { Shot::Pan }
    }

    pub fn exposure(self) -> f32 {
        if let Self::Exposed(exposure) = self { exposure } else { 1.0 }
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    Decibels,
    Levels,
    SummedLevels,
    PercentKept,
    PercentBroken,
    #[cfg(feature = "fsr2")]
    Flip,
}

impl Unit {
    /// 1 if more is better, and -1 if less is.
    pub fn sign(self) -> f64 {
        if matches!(self, Self::Decibels | Self::PercentKept) { 1.0 } else { -1.0 }
    }

    pub fn format(self, figure: f64) -> String {
        let decimals = match self {
            Self::PercentKept | Self::SummedLevels => 0,
            Self::Decibels | Self::PercentBroken => 1,
            Self::Levels => 2,
            #[cfg(feature = "fsr2")]
            Self::Flip => 4,
        };
        format!("{figure:.decimals$}")
    }
}

/// Measures the scored frames. `None` if the scene has nothing of the kind.
type Measure = fn(&[Picture], &Truth) -> Option<f64>;

pub struct Row {
    pub name: &'static str,
    pub take: Take,
    pub unit: Unit,
    pub measure: Measure,
}

// The names of the rows that targets speak of.
pub const PAN: &str = "Pan";
pub const FAST_PAN: &str = "Fast pan";
pub const DOLLY: &str = "Dolly";
pub const SOFT_PAN: &str = "Pan, soft reference";
pub const SOFT_DOLLY: &str = "Dolly, soft reference";
pub const RING_IN_PAN: &str = "The lamp's ring in a pan, levels ↓";
pub const RING_IN_DOLLY: &str = "The lamp's ring in a dolly, levels ↓";

const OBJECT: Take = Take::Shot(Shot::Object);
const CHASE: Take = Take::Shot(Shot::Chase);

pub const ROWS: &[Row] = &[
    decibels("Still", Take::Shot(Shot::Still), whole),
    levels("Flicker at rest, levels ↓", Take::Shot(Shot::Still), |pictures, _| Some(flicker(pictures))),
    decibels(PAN, Take::Shot(Shot::Pan), whole),
    decibels(SOFT_PAN, Take::Shot(Shot::Pan), soft),
    decibels(FAST_PAN, Take::Shot(Shot::FastPan), whole),
    decibels(DOLLY, Take::Shot(Shot::Dolly), whole),
    decibels(SOFT_DOLLY, Take::Shot(Shot::Dolly), soft),
    decibels("Around a fast object", OBJECT, |pictures, truth| within(pictures, truth, |all| &all.around_object)),
    decibels("Its outline", OBJECT, |pictures, truth| within(pictures, truth, |all| &all.outline)),
    decibels("Just uncovered by it", OBJECT, |pictures, truth| within(pictures, truth, |all| &all.uncovered)),
    decibels("Its shadow", OBJECT, |pictures, truth| within(pictures, truth, |all| &all.shadow)),
    decibels("Its shadow's trail", OBJECT, |pictures, truth| within(pictures, truth, |all| &all.shadow_trail)),
    decibels("Particles", OBJECT, |pictures, truth| within(pictures, truth, |all| &all.particles)),
    decibels("Around the moving lamp", OBJECT, |pictures, truth| within(pictures, truth, |all| &all.around_lamp)),
    decibels("The lamp's trail", OBJECT, |pictures, truth| within(pictures, truth, |all| &all.lamp_trail)),
    tail("The moving lamp's tail, summed levels ↓", OBJECT),
    tail("The lamp's tail in a dolly, summed levels ↓", Take::Shot(Shot::Dolly)),
    levels(RING_IN_PAN, Take::Shot(Shot::Pan), ring),
    levels(RING_IN_DOLLY, Take::Shot(Shot::Dolly), ring),
    decibels("Chase", CHASE, whole),
    decibels("Chase, around the object", CHASE, |pictures, truth| within(pictures, truth, |all| &all.around_object)),
    decibels("Cut", Take::Shot(Shot::Cut), whole),
    decibels("Change of light", Take::Shot(Shot::Light), whole),
    decibels("Drifting light", Take::Shot(Shot::Drift), whole),
    decibels("Pan, 1,000 times brighter", Take::Exposed(1e3), whole),
    decibels("Pan, 1,000 times darker", Take::Exposed(1e-3), whole),
    wires("A dark wire's weakest point, %", Unit::PercentKept, |pictures, truth| weakest(pictures, truth, false)),
    wires("A bright wire's weakest point, %", Unit::PercentKept, |pictures, truth| weakest(pictures, truth, true)),
    wires("Gaps in wires, % of their length ↓", Unit::PercentBroken, gaps),
    #[cfg(feature = "fsr2")]
    decibels("A pan in the viewer", Take::Viewer, whole),
    #[cfg(feature = "fsr2")]
    flip("FLIP of a pan ↓", Take::Shot(Shot::Pan)),
    #[cfg(feature = "fsr2")]
    flip("FLIP of a dolly ↓", Take::Shot(Shot::Dolly)),
    #[cfg(feature = "fsr2")]
    flip("FLIP of a chase ↓", CHASE),
    #[cfg(feature = "fsr2")]
    flip("FLIP of the viewer ↓", Take::Viewer),
];

const fn decibels(name: &'static str, take: Take, measure: Measure) -> Row {
    Row { name, take, unit: Unit::Decibels, measure }
}

const fn levels(name: &'static str, take: Take, measure: Measure) -> Row {
    Row { name, take, unit: Unit::Levels, measure }
}

const fn tail(name: &'static str, take: Take) -> Row {
    let measure: Measure = |pictures, truth| most(pictures, truth, LampSurroundings::tail);
    Row { name, take, unit: Unit::SummedLevels, measure }
}

const fn wires(name: &'static str, unit: Unit, measure: Measure) -> Row {
    Row { name, take: Take::Wires, unit, measure }
}

/// FLIP is slow, so it measures only the last frame.
#[cfg(feature = "fsr2")]
const fn flip(name: &'static str, take: Take) -> Row {
    let measure: Measure = |pictures, truth| Some(super::flip::mean(pictures.last()?, truth.references.last()?));
    Row { name, take, unit: Unit::Flip, measure }
}

fn whole(pictures: &[Picture], truth: &Truth) -> Option<f64> {
    Some(against(pictures, &truth.references))
}

fn soft(pictures: &[Picture], truth: &Truth) -> Option<f64> {
    Some(against(pictures, &truth.soft_references))
}

fn against(pictures: &[Picture], references: &[Picture]) -> f64 {
    psnr(pictures.iter().zip(references).map(|(picture, reference)| picture.error(reference)))
}

fn within(pictures: &[Picture], truth: &Truth, region: fn(&Regions) -> &Region) -> Option<f64> {
    let regions = truth.regions.iter().map(region);
    let pixels: usize = regions.clone().map(Region::area).sum();
    (pixels >= FEWEST_PIXELS).then(|| psnr_within(pictures, &truth.references, regions))
}

fn ring(pictures: &[Picture], truth: &Truth) -> Option<f64> {
    most(pictures, truth, LampSurroundings::ring)
}

fn most(pictures: &[Picture], truth: &Truth, levels: fn(&LampSurroundings, &Picture) -> Option<f64>) -> Option<f64> {
    truth.lamps.iter().zip(pictures).filter_map(|(lamp, picture)| levels(lamp, picture)).reduce(f64::max)
}

fn weakest(pictures: &[Picture], truth: &Truth, is_bright: bool) -> Option<f64> {
    percentages_kept(pictures, truth, is_bright).into_iter().reduce(f64::min)
}

fn gaps(pictures: &[Picture], truth: &Truth) -> Option<f64> {
    let kept = [false, true].map(|is_bright| percentages_kept(pictures, truth, is_bright)).concat();
    Some(100.0 * kept.iter().filter(|&&kept| kept < UNBROKEN).count() as f64 / kept.len() as f64)
}

/// How much of its light each cross-section of the bright or the dark wires keeps.
fn percentages_kept(pictures: &[Picture], truth: &Truth, is_bright: bool) -> Vec<f64> {
    let mut kept = Vec::new();
    for ((picture, reference), sections) in pictures.iter().zip(&truth.references).zip(&truth.cross_sections) {
        let sections = sections.iter().filter(|section| section.is_bright == is_bright);
        kept.extend(sections.map(|section| 100.0 * section.share(picture, reference)));
    }
    kept
}
