//! AMD's FSR 2 on Vulkan, as a peer of `Taa` and `Upscale`.

mod device;
mod peer;

pub use device::with_device;
use fsr::{InitializationFlagBits as Flags, ResourceStates};
pub use peer::Peer;
use uniformly::{
    Format, Gpu, Result, Shader, Source, Stage, Texture, Values, Vulkan,
    ash::vk::ImageLayout,
    glam::{UVec2, UVec3, Vec2},
    jitter,
};
use uniformly_tests::quality::{Clip, FAR, FIELD_OF_VIEW, Lens, NEAR, Picture, Scene, Shot, psnr};

use crate::inputs::Inputs;

/// What FSR 2 must be told before its first frame.
#[derive(Clone, Copy, PartialEq)]
struct Setup {
    input: UVec2,
    output: UVec2,
    lens: Lens,
    /// Whether it measures the frame's brightness. Otherwise it takes the exposure to be 1.
    finds_exposure: bool,
}

/// FSR 2 for one pair of sizes, without its sharpening pass.
pub struct Fsr2 {
    setup: Setup,
    /// Whether the frames that follow drop the history.
    is_cut: bool,
    context: fsr::Context,
    vulkan: Vulkan,
    output: Texture,
    /// What the jitter and the motion are multiplied by. Anything but 1 is a mistake, which `check_wiring` makes on purpose.
    jitter_signs: Vec2,
    motion_signs: Vec2,
}

impl Fsr2 {
    /// For the fixed scenes, at an exposure of 1. `gpu` must be that of [`with_device`].
    pub fn new(gpu: &mut Gpu, input: UVec2, output: UVec2) -> Result<Self> {
        let lens = Lens { field_of_view: FIELD_OF_VIEW, near: NEAR, far: Some(FAR), is_reversed: false };
        Self::with(gpu, Setup { input, output, lens, finds_exposure: false })
    }

    fn with(gpu: &mut Gpu, setup: Setup) -> Result<Self> {
        let vulkan = gpu.as_vulkan().unwrap();
        let raw = vulkan.raw()?;
        let mut flags = Flags::ENABLE_HIGH_DYNAMIC_RANGE;
        flags.set(Flags::ENABLE_AUTO_EXPOSURE, setup.finds_exposure);
        flags.set(Flags::ENABLE_DEPTH_INVERTED, setup.lens.is_reversed);
        flags.set(Flags::ENABLE_DEPTH_INFINITE, setup.lens.far.is_none());
        // SAFETY: the device outlives the context.
        let context = unsafe {
            fsr::Context::new(fsr::ContextDescription {
                interface: device::interface(&raw),
                flags,
                max_render_size: setup.input.into(),
                display_size: setup.output.into(),
                device: &fsr::vk::get_device(raw.device),
                message_callback: None,
            })
        };
        let output = storage_image(gpu, setup.output)?;
        Ok(Self {
            setup,
            is_cut: false,
            context: context.unwrap(),
            vulkan,
            output,
            jitter_signs: Vec2::ONE,
            motion_signs: Vec2::ONE,
        })
    }

    /// Records one frame. The caller submits it, since FSR 2 has descriptor sets for only four.
    pub fn apply(&mut self, inputs: &Inputs, jitter: Vec2) -> Result<()> {
        let size = inputs.color.size();
        let mut read =
            |texture| self.lend(texture, ImageLayout::SHADER_READ_ONLY_OPTIMAL, ResourceStates::COMPUTE_READ);
        let [color, depth, motion] = [read(&inputs.color)?, read(&inputs.depth)?, read(&inputs.motion)?];
        let output = self.lend(&self.output.clone(), ImageLayout::GENERAL, ResourceStates::UNORDERED_ACCESS)?;
        let commands = self.vulkan.commands().buffer.into();
        let Lens { field_of_view, near, far, .. } = self.setup.lens;
        let milliseconds = 1000.0 / 60.0;
        // FSR 2 counts y along the rows as they are stored, as our textures do. Its motion is in pixels, and points back.
        let dispatch = fsr::DispatchDescription::new(commands, color, depth, motion, output, milliseconds, size.into())
            .camera(near, far.unwrap_or(f32::MAX), field_of_view)
            .reset(self.is_cut)
            .jitter_offset((jitter * self.jitter_signs).into())
            .motion_vector_scale((-size.as_vec2() * self.motion_signs).into());
        // SAFETY: the buffer is recording, outside a render pass, and the images are in the layouts that are stated.
        unsafe { self.context.dispatch(dispatch) }.unwrap();
        Ok(())
    }

    fn lend(&mut self, texture: &Texture, layout: ImageLayout, state: ResourceStates) -> Result<fsr::Resource> {
        let size = texture.size().into();
        // SAFETY: FSR 2 leaves an input and its output in the layouts that it is given them in.
        unsafe {
            let image = texture.lend(&mut self.vulkan, layout)?;
            Ok(fsr::vk::get_texture_resource(&mut self.context, image.raw, image.view, image.format, size, state, "\0"))
        }
    }
}

impl Drop for Fsr2 {
    fn drop(&mut self) {
        self.vulkan.finish().unwrap();
        // SAFETY: the GPU has finished, and the context is not used again.
        unsafe { self.context.destroy() }.unwrap();
    }
}

/// A texture that FSR 2 may write. It gets that usage when a shader first has it as an image.
fn storage_image(gpu: &mut Gpu, size: UVec2) -> Result<Texture> {
    const TOUCH: &str = "#version 430
layout(local_size_x = 1) in;
layout(rgba16f) writeonly uniform image2D picture;
void main() { imageStore(picture, ivec2(0), vec4(0.0)); }";
    let texture = Texture::empty(gpu, size, Format::Rgba16F, 1)?;
    let source = Source::new().stage(Stage::Compute, "touch.comp", TOUCH);
    Shader::with_source(Values::new().with("picture", texture.image()), source).dispatch(gpu, UVec3::ONE)?;
    Ok(texture)
}

/// Shows that FSR 2 is given its jitter and its motion as it expects them: any other sign makes its picture worse.
pub fn check_wiring(size: UVec2) {
    let [flip_x, flip_y] = [Vec2::new(-1.0, 1.0), Vec2::new(1.0, -1.0)];
    let wirings = [
        ("As it is timed", Vec2::ONE, Vec2::ONE),
        ("Jitter's x flipped", flip_x, Vec2::ONE),
        ("Jitter's y flipped", flip_y, Vec2::ONE),
        ("Motion's x flipped", Vec2::ONE, flip_x),
        ("Motion's y flipped", Vec2::ONE, flip_y),
    ];
    let scores = with_device(|vulkan| {
        let mut filters = Vec::new();
        for (_, jitter_signs, motion_signs) in wirings {
            let mut filter = Fsr2::new(vulkan, size / 2, size)?;
            filter.jitter_signs = jitter_signs;
            filter.motion_signs = motion_signs;
            filters.push(filter);
        }
        scores(vulkan, &mut filters, size)
    });
    let scores = scores.unwrap();

    println!("\n| FSR 2 by 2, in a dolly | PSNR in dB |\n|---|---|");
    for ((name, ..), score) in wirings.iter().zip(&scores) {
        println!("| {name} | {score:.2} |");
    }
    assert!(
        scores[1..].iter().all(|&flipped| flipped < scores[0] - 1.0),
        "a sign hardly matters, so the wiring is wrong"
    );
}

/// The PSNR of each filter, when it is given a dolly at half of `size`.
fn scores(vulkan: &mut Vulkan, filters: &mut [Fsr2], size: UVec2) -> Result<Vec<f64>> {
    let shot = Shot::Dolly;
    let mut clip = Clip::new(Scene::Yard, shot, size);
    let mut errors = vec![Vec::new(); filters.len()];
    for id in shot.frames() {
        let jitter = jitter(id, 32);
        let rendered = clip.render(vulkan, id as f32, size / 2, jitter);
        let inputs = Inputs::of(vulkan, &rendered)?;
        for (filter, errors) in filters.iter_mut().zip(&mut errors) {
            filter.apply(&inputs, jitter)?;
            vulkan.submit()?;
            if shot.scored().any(|scored| scored == id) {
                let picture = Picture { size, texels: filter.output.read(vulkan)? };
                errors.push(picture.error(&clip.reference(vulkan, id)));
            }
        }
    }
    Ok(errors.into_iter().map(psnr).collect())
}
