//! The code that the passes which draw meshes share: a model's meshes and materials on the GPU, and the batch that draws
//! its parts.

use std::collections::{HashMap, hash_map::Entry};

use anyhow::Result;
use uniformly::{
    Batch, Compare, Cull, DrawState, Format, Gpu, Mesh, NormalMatrix, Sampler2D, Target, Texture, Transform, Uniforms,
    Winding, glam::UVec2, shader::MeshPass,
};

use crate::{
    Frustum, Scene,
    model::{Factors, Model, Part, Placement, Vertex},
    scene::Instance,
};

/// The uniforms that differ for each instance.
#[derive(Uniforms, Clone, Default)]
pub struct InstanceUniforms {
    pub model: Transform,
    pub previous_model: Transform,
    pub normal_matrix: NormalMatrix,
}

/// The uniforms that `material.glsl` declares.
#[derive(Uniforms, Clone, Default)]
pub struct MaterialUniforms {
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
    meshes: Vec<Mesh<Vertex>>,
    materials: Vec<GpuMaterial>,
}

struct GpuMaterial {
    uniforms: MaterialUniforms,
    is_blended: bool,
    is_double_sided: bool,
}

impl Assets {
    pub fn new(gpu: &mut Gpu, model: &Model) -> Result<Self> {
        let white = Texture::new(gpu, UVec2::ONE, Format::Rgba8, &[255; 4])?.sampler();
        // An image that serves as colour and as data needs a texture of each format.
        let mut textures = HashMap::new();
        let mut materials = Vec::new();
        for material in &model.materials {
            // A map multiplies its factor, so white stands in for a missing one.
            let mut samplers = [(); 5].map(|()| white.clone());
            for (slot, map) in material.maps.iter().enumerate() {
                let Some(map) = map else { continue };
                let image = &model.images[map.image];
                let is_color = slot < 2;
                let format = if is_color { Format::Srgba8 } else { Format::Rgba8 };
                let texture = match textures.entry((map.image, format)) {
                    Entry::Occupied(known) => known.into_mut(),
                    // The image's top row is uploaded first, since that is where glTF's v is 0.
                    Entry::Vacant(new) => new.insert(Texture::new(gpu, image.dimensions().into(), format, image)?),
                };
                samplers[slot] = texture.sampler_with(map.sampling);
            }
            let [base_color_map, emission_map, roughness_map, occlusion_map, normal_map] = samplers;
            let factors = material.factors;
            let placements = material.maps.map(|map| map.map(|map| map.placement).unwrap_or_default());
            let uniforms = MaterialUniforms {
                factors,
                base_color_map,
                emission_map,
                roughness_map,
                occlusion_map,
                normal_map,
                placements,
            };
            materials.push(GpuMaterial {
                uniforms,
                is_blended: material.is_blended,
                is_double_sided: material.is_double_sided,
            });
        }
        let meshes = model.meshes.iter().map(|mesh| Mesh::indexed(gpu, &mesh.vertices, &mesh.indices));
        Ok(Self { meshes: meshes.collect::<Result<_, _>>()?, materials })
    }
}

impl Scene {
    /// The instances that lie in the frustum and are not blended.
    pub(crate) fn visible_opaque(&self, frustum: Frustum) -> impl Iterator<Item = &Instance> {
        self.visible(frustum).filter(|instance| !self.is_blended(instance))
    }

    /// The blended instances that lie in the frustum.
    pub(crate) fn visible_blended(&self, frustum: Frustum) -> impl Iterator<Item = &Instance> {
        self.visible(frustum).filter(|instance| self.is_blended(instance))
    }

    fn visible(&self, frustum: Frustum) -> impl Iterator<Item = &Instance> {
        self.instances.iter().filter(move |instance| frustum.intersects(instance.bounds))
    }

    fn is_blended(&self, instance: &Instance) -> bool {
        self.assets.materials[instance.part.material].is_blended
    }
}

/// What instances must have in common to be drawn by one instanced draw.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RunKey {
    part: Part,
    /// A mirroring transform reverses the winding, which is draw state.
    is_mirrored: bool,
}

/// A batch of instances, under the uniforms `Shared` of one pass.
pub(super) type PartBatch<Shared> = Batch<Shared, InstanceUniforms, RunKey>;

/// Draws the instances to the target, and returns how many there were.
///
/// `set_material` stores a material in the pass's uniforms, whose type this function does not know.
pub(super) fn draw<'a, Shared: Uniforms>(
    gpu: &mut Gpu,
    target: &Target,
    batch: &mut PartBatch<Shared>,
    scene: &Scene,
    instances: impl Iterator<Item = &'a Instance>,
    state: DrawState,
    set_material: impl Fn(&mut MeshPass<Shared>, MaterialUniforms),
) -> Result<usize> {
    batch.clear();
    for instance in instances {
        batch.push_keyed(RunKey { part: instance.part, is_mirrored: instance.is_mirrored }, instance.uniforms.clone());
    }
    if batch.is_empty() {
        return Ok(0);
    }
    batch.draw_meshes(gpu, target, &state, |pass, &RunKey { part, is_mirrored }| {
        let material = &scene.assets.materials[part.material];
        let state = if material.is_double_sided { state.cull(Cull::None) } else { state };
        pass.set_state(&if is_mirrored { state.front_face(Winding::Clockwise) } else { state });
        set_material(pass, material.uniforms.clone());
        pass.mesh(&scene.assets.meshes[part.mesh])
    })?;
    Ok(batch.len())
}

/// The scene, with what the passes need to know of this frame's camera.
#[derive(Clone, Copy)]
pub struct SceneView<'a> {
    pub scene: &'a Scene,
    pub frustum: Frustum,
    /// Whether the projection's clip depth runs from 0 to 1, and not from -1 to 1.
    pub zero_to_one: bool,
}

impl SceneView<'_> {
    /// The draw state for opaque surfaces. Depth is reversed, so the nearer fragment has the greater depth.
    pub(super) fn state(&self) -> DrawState {
        self.state_without_depth().depth(Compare::GreaterOrEqual)
    }

    /// The draw state for a target that has no depth buffer.
    pub(super) fn state_without_depth(&self) -> DrawState {
        DrawState::default().zero_to_one(self.zero_to_one).cull(Cull::Back)
    }
}
