//! What a take's pictures are measured against.

use uniformly::Gpu;
use uniformly_tests::quality::{Clip, CrossSection, LampSurroundings, Picture, Regions, Shot};

use super::rows::Take;

/// Each list has an entry for every scored frame, or is empty if none of the take's rows reads it.
#[derive(Default)]
pub struct Truth {
    pub references: Vec<Picture>,
    pub soft_references: Vec<Picture>,
    pub regions: Vec<Regions>,
    pub lamps: Vec<LampSurroundings>,
    pub cross_sections: Vec<Vec<CrossSection>>,
}

impl Truth {
    pub fn of_clip(gpu: &mut Gpu, clip: &mut Clip, take: Take) -> Self {
        let is_travelling = matches!(take, Take::Shot(Shot::Pan | Shot::Dolly));
        let mut truth = Self::default();
        for id in take.shot().scored() {
            let reference = clip.reference(gpu, id);
            if is_travelling {
                truth.soft_references.push((*clip.soft_reference(gpu, id)).clone());
            }
            if is_travelling || take.shot().moves_object() {
                let regions = clip.regions(gpu, id);
                truth.lamps.push(LampSurroundings::new(&reference, &regions));
                truth.regions.push(regions);
            }
            truth.cross_sections.push(clip.cross_sections(id));
            truth.references.push((*reference).clone());
        }
        truth
    }
}
