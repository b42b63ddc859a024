//! Tests, on real drivers, of the parts of the backend's contract that no public call reaches.

use glam::{UVec2, UVec3, Vec3, Vec4};

use crate::{
    backend::{
        Framebuffer, HostState, Load, PassDescriptor, RenderArea, Rows, TargetDescriptor, TextureDescriptor,
        TextureView, TextureWrite, gl::interop::Gl, vulkan::interop::Vulkan,
    },
    error::Result,
    gpu::{Context, Gpu, Target, TextureCube},
    resource::{Dimension, Format, Sampling, TextureId},
    shader::Shader,
    uniform::Values,
};

const SIZE: UVec3 = UVec3::new(4, 4, 6);

/// A black cube map with mipmaps, whose face +y is white at level 1 alone.
fn cube_with_one_white_view(context: &mut Context) -> Result<TextureId> {
    let backend = &mut context.backend;
    let descriptor = TextureDescriptor { dimension: Dimension::Cube, format: Format::Rgba8, is_attachment: true };
    let texture = backend.create_texture(descriptor)?;
    backend.write_texture(texture, TextureWrite::Whole(SIZE), &[0; 4 * 4 * 6 * 4])?;
    backend.generate_mipmaps(texture)?;

    let colors = &[TextureView { texture, level: 1, layer: 2 }];
    let target = backend.create_target(TargetDescriptor { colors, depth: None, samples: 1 })?;
    let framebuffer = Framebuffer::Target(target);
    let area =
        RenderArea { framebuffer, size: UVec2::splat(2), region: None, rows: Rows::BottomFirst, encodes_srgb: false };
    let mut pass = PassDescriptor::new("clear one view", area);
    pass.colors[0].load = Load::Clear(Vec4::ONE);
    backend.run_pass(&pass)?;
    backend.free(target.into());
    Ok(texture)
}

fn assert_only_the_view_was_drawn_to(gpu: &mut Gpu) {
    // As a borrowed texture, it keeps the mipmaps that it has.
    let borrow = |context: &mut Context| {
        TextureCube::borrow_from_host(context, SIZE, Format::Rgba8, Rows::BottomFirst, cube_with_one_white_view)
    };
    let cube = gpu.run(HostState::Restore, borrow).unwrap();
    let glsl = "#include <uniforms>\nout vec4 color; void main() { color = textureLod(cube, direction, level); }";
    let mut shader = Shader::with_source(Values::new().with("cube", cube.sampler_with(Sampling::TRILINEAR)), glsl);
    let target = Target::new(gpu, UVec2::ONE, Format::Rgba8).unwrap();
    for direction in [Vec3::X, Vec3::Y, Vec3::NEG_Y, Vec3::Z] {
        for level in [0.0, 1.0, 2.0] {
            shader.set("direction", direction);
            shader.set("level", level);
            shader.draw(gpu, &target).unwrap();
            let expected = if direction == Vec3::Y && level == 1.0 { Vec4::ONE } else { Vec4::ZERO };
            assert_eq!(target.read(gpu).unwrap(), [expected], "{direction} at level {level} on {}", gpu.name());
        }
    }
}

#[test]
fn a_pass_draws_to_one_face_and_one_level() {
    assert_only_the_view_was_drawn_to(&mut Gl::headless().unwrap());
    assert_only_the_view_was_drawn_to(&mut Gl::headless_es().unwrap());
    assert_only_the_view_was_drawn_to(&mut Vulkan::headless_with_validation(|message| panic!("{message}")).unwrap());
}
