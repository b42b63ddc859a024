//! What allocates. It has a binary of its own, for its counting allocator.

use std::{
    alloc::{GlobalAlloc, Layout, System},
    cell::Cell,
};

use uniformly::{
    Attachments, Batch, Block, Chain, Convention, Denoise, Epoch, Format, Frame, FrameHistory, MotionBlur, Sampler2D,
    Taa, Target, Transform, TransformStack, Uniforms, Values,
    glam::{Mat4, Vec3, Vec3A, uvec2},
};
use uniformly_tests::*;

struct Counting;

thread_local!(static ALLOCATIONS: Cell<usize> = const { Cell::new(0) });

// SAFETY: every call goes to the system's allocator unchanged.
unsafe impl GlobalAlloc for Counting {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        ALLOCATIONS.set(ALLOCATIONS.get() + 1);
        unsafe { System.alloc(layout) }
    }

    unsafe fn dealloc(&self, pointer: *mut u8, layout: Layout) {
        unsafe { System.dealloc(pointer, layout) }
    }
}

#[global_allocator]
static ALLOCATOR: Counting = Counting;

fn allocations(work: impl FnOnce()) -> usize {
    let before = ALLOCATIONS.get();
    work();
    ALLOCATIONS.get() - before
}

#[derive(Uniforms, Default)]
struct Camera {
    view: Mat4,
}

#[derive(Uniforms)]
struct Lit {
    #[uniform(range = 0.0..)]
    time: f32,
    model: Mat4,
    bones: [Mat4; 32],
    points: Vec<Vec3A>,
    albedo: Sampler2D,
    camera: Block<Camera>,
}

#[test]
fn a_steady_frame_allocates_nothing() {
    assert_eq!(allocations(|| drop(std::hint::black_box(Box::new(0)))), 1, "the counter counts");
    on_each_api(|gl| {
        let (size, epoch, maps) = (uvec2(8, 8), Epoch::new(), [solid(gl, [1; 4]), solid(gl, [2; 4])]);
        let scene = Target::with(
            gl,
            size,
            Attachments { colors: &[Format::Rgba16F], depth: Some(Format::Depth24), samples: 1 },
        )
        .unwrap();
        let output = Target::new(gl, size, Format::Srgba8).unwrap();
        let (time, model, bones, albedo, camera) = Default::default();
        let values = Lit { time, model, bones, points: vec![Vec3A::ONE; 3], albedo, camera };
        let expression = "camera.view * model * bones[int(time)] * texture(albedo, uv) + points[int(time)].xyzz";
        let mut lit = shader(values, "#define points_LENGTH 8\n#include <uniforms>", expression);
        let mut dynamic = shader(Values::new(), "uniform float level;", "vec4(level)");
        let (mut history, mut taa, remote) = (FrameHistory::new(Convention::OPENGL), Taa::default(), lit.remote());
        let mut others = other_passes();
        let (mut blur, mut denoise) = (MotionBlur::default(), Denoise::default());
        bind_for_host_draws(gl, &scene);

        let mut frame = |id: u64| {
            let view = Mat4::from_translation(Vec3::splat(id as f32 * 0.01));
            history.capture(id, view, size, epoch);
            lit.camera.set_view(view);
            lit.bones[(5 + id as usize) % 32] = view;
            remote.set_time(id as f32);
            remote.edit(|lit| lit.set_model(view));
            dynamic.set("level", id as f32);
            dynamic.draw(gl, &scene)?;
            scene.bind(gl)?;
            lit.bound(gl, |pass| {
                maps.iter().try_for_each(|map| {
                    pass.set_albedo(map.clone());
                    pass.points[1].x += 1.0;
                    pass.draw(any_triangle)
                })
            })?;
            let frame = Frame::new(&history, taa.jitter(id), scene.sampler(), scene.depth_sampler());
            blur.apply(gl, &frame, &output)?;
            denoise.apply(gl, &frame, &output)?;
            taa.apply(gl, &frame, &output)?;
            others(gl, &frame, taa.passes().state().unwrap(), &output)?;
            gl.as_vulkan().map_or(Ok(()), |mut vulkan| vulkan.finish())
        };
        (0..3).try_for_each(&mut frame).unwrap();
        assert_eq!(allocations(|| (3..40).try_for_each(&mut frame).unwrap()), 0);
    });
}

#[test]
fn a_steady_frame_of_a_chain_allocates_nothing() {
    on_each_api(|gpu| {
        let pass = || {
            let maps = Values::new().with("source", Sampler2D::default()).with_optional("other", Sampler2D::default());
            shader(maps.with("gain", 1.0), "#include <uniforms>", "texture(source, uv) * gain + texture(other, uv)")
        };
        let (mut chain, mut inner) = (Chain::new(), Chain::new());
        let (first, inside, _) = (chain.push(pass()), inner.push(pass()), inner.push(pass()));
        let (nested, last) = (chain.push(inner), chain.push(pass()));
        chain.connect_field(first, last, "other").unwrap();
        chain[nested.id()].mix = 0.5;
        let (input, output) = (solid(gpu, [9; 4]), Target::new(gpu, uvec2(4, 4), Format::Rgba8).unwrap());
        for limit in [usize::MAX, 0] {
            chain.set_memory_limit(limit);
            let mut frame = |id: u32| {
                chain[first].set("gain", (id / 4) as f32);
                chain[nested][inside].set("gain", (id / 2) as f32);
                chain.draw(gpu, &input, &output).unwrap();
            };
            (0..4).for_each(&mut frame);
            assert_eq!(allocations(|| (4..20).for_each(&mut frame)), 0);
        }
    });
}

#[test]
fn a_steady_frame_of_transforms_and_batches_allocates_nothing() {
    #[derive(Uniforms)]
    struct Placed {
        model: Transform,
    }
    on_each_api(|gpu| {
        let target = Target::new(gpu, uvec2(1, 1), Format::Rgba8).unwrap();
        let mut batch = Batch::with_source(Values::new(), fragment("uniform mat4 model;", "model[3]"));
        let mut stack = TransformStack::new();
        bind_for_host_draws(gpu, &target);
        let mut frame = |id: usize| {
            if id.is_multiple_of(2) {
                batch.clear();
                for family in 0..30 {
                    stack.push().scale(Vec3::splat(id as f32));
                    for _ in 0..40 {
                        batch
                            .push_keyed(family, Placed { model: stack.push().translate(Vec3::X).scale(Vec3::Y).top() });
                        stack.pop()?;
                    }
                    stack.pop()?;
                }
            }
            // Never popped, but loaded each frame.
            batch[id * 30].model = stack.load_identity().translate(Vec3::splat(id as f32)).top();
            batch.draw_runs(gpu, |pass, _, count| pass.draw(|native| any_triangles(native, count)))?;
            gpu.as_vulkan().map_or(Ok(()), |mut vulkan| vulkan.finish())
        };
        (0..6).try_for_each(&mut frame).unwrap();
        assert_eq!(allocations(|| (6..30).try_for_each(&mut frame).unwrap()), 0);
    });
}

#[test]
fn a_million_sets_take_constant_memory() {
    let mut shader = shader(Camera::default(), "", "");
    let (remote, block) = (shader.remote(), Block::<Camera>::default());
    let mut set = |index: u32| {
        let view = Mat4::from_scale(Vec3::splat(index as f32));
        remote.set_view(view);
        shader.set_view(view);
        if index < 1000 {
            block.set_view(view);
        }
    };
    set(0);
    assert_eq!(allocations(|| (0..1_000_000).for_each(set)), 0);
}
