//! Our rows, which draw inside `record`, with `bound` or `draw_meshes`.

use uniformly::{
    DrawState, Mesh, MeshPass, Shader, Source, Stage, Target, Uniforms, Vulkan,
    glam::{Mat4, Vec4},
    shader::Pass,
    vulkan::Commands,
};

use crate::{
    Result, Row, Times,
    submitter::Submitter,
    workload::{
        self, Changed, Corner, Coverage, DRAWS, DrawValues, FRAGMENT, MESHES, Sixteen, SixteenSetters, assign, set,
    },
};

/// The fields of [`Sixteen`], with the two that change most as push constants.
#[derive(Uniforms, Default)]
struct Pushing {
    #[uniform(push)]
    m0: Mat4,
    m1: Mat4,
    m2: Mat4,
    m3: Mat4,
    #[uniform(push)]
    v0: Vec4,
    v1: Vec4,
    v2: Vec4,
    v3: Vec4,
    v4: Vec4,
    v5: Vec4,
    f0: f32,
    f1: f32,
    f2: f32,
    f3: f32,
    f4: f32,
    f5: f32,
}

/// A row in which `change` hands the values of each draw to the shader.
struct Ours<U, F> {
    shader: Shader<U>,
    change: F,
    submitter: Submitter,
}

pub fn by_setter(vulkan: &mut Vulkan, coverage: Coverage) -> Result<Box<dyn Row>> {
    row::<Sixteen>(vulkan, coverage, |pass, changed, values| set!(pass, changed, values))
}

pub fn by_assignment(vulkan: &mut Vulkan, coverage: Coverage) -> Result<Box<dyn Row>> {
    row::<Sixteen>(vulkan, coverage, |pass, changed, values| assign!(pass, changed, values))
}

pub fn pushing(vulkan: &mut Vulkan, coverage: Coverage) -> Result<Box<dyn Row>> {
    row::<Pushing>(vulkan, coverage, |pass, changed, values| set!(pass, changed, values))
}

fn row<U: Uniforms + Default + 'static>(
    vulkan: &mut Vulkan,
    coverage: Coverage,
    change: impl Fn(&mut Pass<U, Vulkan>, Changed, DrawValues) + 'static,
) -> Result<Box<dyn Row>> {
    let shader = shader(workload::vertex(coverage));
    Ok(Box::new(Ours { shader, change, submitter: Submitter::new(vulkan)? }))
}

impl<U: Uniforms, F: Fn(&mut Pass<U, Vulkan>, Changed, DrawValues)> Row for Ours<U, F> {
    fn frame(&mut self, changed: Changed, number: usize) -> Result<Times> {
        // SAFETY: the buffer is ready for a draw, and the shader reads no attribute.
        let triangle = |Commands { device, buffer }: Commands| unsafe { device.cmd_draw(buffer, 3, 1, 0, 0) };
        time_frame(&mut self.submitter, |vulkan, target| {
            target.bind(vulkan)?;
            self.shader.bound(vulkan, |pass| {
                (0..DRAWS).try_for_each(|draw| {
                    (self.change)(pass, changed, DrawValues::new(number, draw));
                    pass.draw(triangle)
                })
            })
        })
    }

    fn picture(&mut self) -> Result<Vec<u8>> {
        self.submitter.picture()
    }
}

/// A row like [`Ours`], in which each draw is of another mesh.
struct WithMeshes<F> {
    ours: Ours<Sixteen, F>,
    meshes: Vec<Mesh<Corner>>,
}

pub fn meshes_by_setter(vulkan: &mut Vulkan, coverage: Coverage) -> Result<Box<dyn Row>> {
    mesh_row(vulkan, coverage, |pass, changed, values| set!(pass, changed, values))
}

pub fn meshes_by_assignment(vulkan: &mut Vulkan, coverage: Coverage) -> Result<Box<dyn Row>> {
    mesh_row(vulkan, coverage, |pass, changed, values| assign!(pass, changed, values))
}

fn mesh_row(
    vulkan: &mut Vulkan,
    coverage: Coverage,
    change: impl Fn(&mut MeshPass<Sixteen>, Changed, DrawValues) + 'static,
) -> Result<Box<dyn Row>> {
    let meshes = workload::our_meshes(vulkan)?;
    let shader = shader(workload::mesh_vertex(coverage));
    Ok(Box::new(WithMeshes { ours: Ours { shader, change, submitter: Submitter::new(vulkan)? }, meshes }))
}

impl<F: Fn(&mut MeshPass<Sixteen>, Changed, DrawValues)> Row for WithMeshes<F> {
    fn frame(&mut self, changed: Changed, number: usize) -> Result<Times> {
        let Ours { shader, change, submitter } = &mut self.ours;
        time_frame(submitter, |vulkan, target| {
            shader.draw_meshes(vulkan, target, &DrawState::default(), |pass| {
                (0..DRAWS).try_for_each(|draw| {
                    change(pass, changed, DrawValues::new(number, draw));
                    pass.mesh(&self.meshes[draw % MESHES])
                })
            })
        })
    }

    fn picture(&mut self) -> Result<Vec<u8>> {
        self.ours.submitter.picture()
    }
}

fn shader<U: Uniforms + Default>(vertex: String) -> Shader<U> {
    let source = Source::new().stage(Stage::Vertex, "sixteen.vert", vertex);
    Shader::with_source(U::default(), source.stage(Stage::Fragment, "sixteen.frag", FRAGMENT))
}

/// Times a frame of the host's, in which the target is cleared and then given to `draws`.
fn time_frame(
    submitter: &mut Submitter,
    draws: impl FnOnce(&mut Vulkan, &Target) -> uniformly::Result<()>,
) -> Result<Times> {
    let mut recorded = None;
    let times = submitter.time(|Submitter { vulkan, target, .. }, commands| {
        let work = |vulkan: &mut Vulkan| {
            target.clear(vulkan, Vec4::ZERO, 1.0)?;
            draws(vulkan, target)
        };
        // SAFETY: the buffer is recording, and is submitted next.
        let (frame, drawn) = unsafe { vulkan.record(commands, work) };
        recorded = Some(frame);
        Ok(drawn?)
    })?;
    if let Some(frame) = recorded {
        // SAFETY: `time` has waited for the frame.
        unsafe { submitter.vulkan.retire(frame) };
    }
    Ok(times)
}
