//! What the passes that draw meshes share: materials as uniforms, and a batch of a scene's parts.

use std::{
    collections::{HashMap, hash_map::Entry},
    mem::offset_of,
};

use anyhow::Result;
use uniformly::{Batch, Format, Gpu, NormalMatrix, Sampler2D, Texture, Transform, Uniforms, glam::UVec2, shader::Pass};
use uniformly_examples::mesh::{Attribute, Compare, Cull, DrawState, Mesh, Stream};

use crate::{
    Frustum, Scene,
    model::{Factors, Material, Model, Part, Placement, Vertex},
    scene::Instance,
};

const LAYOUT: &[Stream] = &[Stream::of::<Vertex>(&[
    (0, Attribute::Vec3, offset_of!(Vertex, position) as u32),
    (1, Attribute::Vec3, offset_of!(Vertex, normal) as u32),
    (2, Attribute::Vec4, offset_of!(Vertex, tangent) as u32),
    (3, Attribute::Vec4, offset_of!(Vertex, uvs) as u32),
    (4, Attribute::Vec4, offset_of!(Vertex, color) as u32),
])];

/// What differs between the instances of a run.
#[derive(Uniforms, Clone, Default)]
pub struct Placed {
    pub model: Transform,
    pub previous_model: Transform,
    pub normal_matrix: NormalMatrix,
}

/// What `material.glsl` reads.
#[derive(Uniforms, Clone, Default)]
pub struct Paint {
    #[uniform(flatten)]
    factors: Factors,
    base_color_map: Sampler2D,
    emission_map: Sampler2D,
    roughness_map: Sampler2D,
    occlusion_map: Sampler2D,
    normal_map: Sampler2D,
    placements: [Placement; 5],
}

/// A model's meshes and materials, on the GPU.
pub(crate) struct Assets {
    meshes: Vec<Mesh>,
    materials: Vec<(Material, Paint)>,
}

impl Assets {
    pub fn new(gpu: &mut Gpu, model: &Model) -> Result<Self> {
        let white = Texture::new(gpu, UVec2::ONE, Format::Rgba8, &[255; 4])?.sampler();
        let (mut textures, mut materials) = (HashMap::new(), Vec::new());
        for material in &model.materials {
            let mut samplers = [(); 5].map(|()| white.clone());
            for (slot, map) in material.maps.iter().enumerate().filter_map(|(slot, map)| Some((slot, (*map)?))) {
                let (image, format) = (&model.images[map.image], if slot < 2 { Format::Srgba8 } else { Format::Rgba8 });
                let texture = match textures.entry((map.image, format)) {
                    Entry::Occupied(known) => known.into_mut(),
                    // Top row first, since that is where glTF's v is 0.
                    Entry::Vacant(new) => new.insert(Texture::new(gpu, image.dimensions().into(), format, image)?),
                };
                samplers[slot] = texture.sampler_with(map.sampling);
            }
            let [base_color_map, emission_map, roughness_map, occlusion_map, normal_map] = samplers;
            let (factors, placements) =
                (material.factors, material.maps.map(|map| map.map(|it| it.placement).unwrap_or_default()));
            let paint =
                Paint { factors, base_color_map, emission_map, roughness_map, occlusion_map, normal_map, placements };
            materials.push((material.clone(), paint));
        }
        let meshes =
            model.meshes.iter().map(|it| Mesh::new(gpu, LAYOUT, &[bytemuck::cast_slice(&it.vertices)], &it.indices));
        Ok(Self { meshes: meshes.collect::<Result<_>>()?, materials })
    }
}

impl Scene {
    /// The instances that a view may show: either the blended ones, or the others.
    pub(crate) fn visible(&self, frustum: Frustum, blended: bool) -> impl Iterator<Item = &Instance> {
        let is_kind = move |instance: &&Instance| self.assets.materials[instance.part.material].0.is_blended == blended;
        self.instances.iter().filter(is_kind).filter(move |instance| frustum.touches(instance.bounds))
    }
}

/// A run is one part, and whether it is mirrored.
pub(super) type Parts<Shared> = Batch<Shared, Placed, (Part, bool)>;

/// Draws to the target that is bound, and returns how many instances there were.
pub(super) fn draw<'a, Shared: Uniforms>(
    gpu: &mut Gpu,
    batch: &mut Parts<Shared>,
    scene: &Scene,
    instances: impl Iterator<Item = &'a Instance>,
    state: DrawState,
    set_paint: impl Fn(&mut Pass<Shared, Gpu>, Paint),
) -> Result<usize> {
    batch.clear();
    instances.for_each(|instance| batch.push_keyed((instance.part, instance.is_mirrored), instance.placed.clone()));
    if batch.is_empty() {
        return Ok(0);
    }
    let mut applied = None;
    batch.draw_runs(gpu, |pass, &(part, clockwise), count| {
        let (material, paint) = &scene.assets.materials[part.material];
        let state = DrawState { cull: state.cull.filter(|_| !material.is_double_sided), clockwise, ..state };
        if applied.replace(state) != Some(state) {
            state.apply(pass.api(), LAYOUT)?;
        }
        set_paint(pass, paint.clone());
        pass.draw(|api| scene.assets.meshes[part.mesh].draw_instanced(api, count))
    })?;
    Ok(batch.len())
}

/// One frame's scene, as the camera sees it.
#[derive(Clone, Copy)]
pub struct Sight<'a> {
    pub scene: &'a Scene,
    pub frustum: Frustum,
    pub zero_to_one: bool,
}

impl Sight<'_> {
    /// The nearest front face wins, and nearer is greater.
    pub(super) fn state(&self) -> DrawState {
        let depth_test = Some(Compare::GreaterOrEqual);
        DrawState { depth_test, zero_to_one: self.zero_to_one, cull: Some(Cull::Back), ..DrawState::OPAQUE }
    }
}
