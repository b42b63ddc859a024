//! A fence tells when the GPU has finished, and labels name passes and objects for a debugger.

use uniformly::{
    Block, DrawState, Format, Gl, Gpu, Mesh, Shader, Source, Stage, Target, Uniforms, Values, Vertex,
    glam::{UVec2, Vec4},
    glow::HasContext,
};
use uniformly_tests::{recorder::record, *};

#[test]
fn a_fence_is_signalled_once_it_has_been_waited_for_and_so_is_every_earlier_one() {
    on_each_api(|gpu| {
        let target = Target::new(gpu, UVec2::splat(64), Format::Rgba8).unwrap();
        let mut white = shader(Values::new(), "", "vec4(1)");
        let [earlier, later] = [(); 2].map(|()| {
            white.draw(gpu, &target).unwrap();
            gpu.fence().unwrap()
        });
        later.wait(gpu).unwrap();
        assert!(later.is_ready(gpu).unwrap() && earlier.is_ready(gpu).unwrap());
    });
}

#[test]
fn polling_alone_brings_a_fence_to_be_signalled() {
    on_each_api(|gpu| {
        let target = Target::new(gpu, UVec2::ONE, Format::Rgba8).unwrap();
        target.clear(gpu, Vec4::ONE, 1.0).unwrap();
        let fence = gpu.fence().unwrap();
        let is_signalled = (0..10_000).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(1));
            fence.is_ready(gpu).unwrap()
        });
        assert!(is_signalled);
    });
}

#[test]
fn a_fence_of_another_context_is_refused() {
    let foreign = Gl::headless().unwrap().fence().unwrap();
    on_each_api(|gpu| assert_says(foreign.wait(gpu).unwrap_err(), &["the pending result", "another context"]));
}

#[test]
fn a_draw_is_labelled_only_while_labels_are_shown() {
    on_each_api(|gpu| {
        let target = Target::new(gpu, UVec2::ONE, Format::Rgba8).unwrap();
        let mut white = shader(Values::new(), "", "vec4(1)");
        for show in [false, true, false] {
            gpu.show_labels(show);
            let calls = record(|| white.draw(gpu, &target).unwrap());
            let begun = calls.count("glPushDebugGroup") + calls.count("vkCmdBeginDebugUtilsLabel");
            let ended = calls.count("glPopDebugGroup") + calls.count("vkCmdEndDebugUtilsLabel");
            assert_eq!([begun, ended], [usize::from(show); 2]);
            assert_eq!(target.read(gpu).unwrap(), [Vec4::ONE]);
        }
    });
}

#[derive(Vertex, Clone, Copy)]
struct Corner {
    position: Vec4,
}

#[derive(Uniforms, Default)]
struct Look {
    tint: Vec4,
}

#[derive(Uniforms, Default)]
struct Lit {
    look: Block<Look>,
}

fn draw_labelled_objects(gpu: &mut Gpu) -> (Shader<Lit>, Mesh<Corner>) {
    let target = Target::new(gpu, UVec2::ONE, Format::Rgba8).unwrap();
    let source = Source::from(fragment("#include <uniforms>", "look.tint").replace("in vec2 uv;", ""));
    let source = source.stage(Stage::Vertex, "a.vert", "in vec4 position; void main() { gl_Position = position; }");
    let mut lit = Shader::with_source(Lit::default(), source);
    let mesh = Mesh::new(gpu, &[Corner { position: Vec4::W }; 3]).unwrap();
    lit.draw_meshes(gpu, &target, &DrawState::default(), |pass| pass.mesh(&mesh).and_then(|()| pass.mesh(&mesh)))
        .unwrap();
    (lit, mesh)
}

#[test]
fn programs_and_buffers_carry_the_names_of_their_structs() {
    on_each_gl(|gl| {
        let mut kept = None;
        let calls = record(|| kept = Some(draw_labelled_objects(gl)));
        // SAFETY: the context is current, and the objects are alive.
        let label = |call: &recorder::Call| unsafe {
            gl.glow().get_object_label(call.arguments[0] as u32, call.arguments[1] as u32)
        };
        assert_eq!(calls.named("glObjectLabel").map(label).collect::<Vec<_>>(), ["Corner", "Lit", "Look"]);
    });
    // Vulkan has no query for a name. The uniform block lies in a buffer that all blocks share.
    also_on_vulkan(|gpu| assert_eq!(record(|| draw_labelled_objects(gpu)).count("vkSetDebugUtilsObjectName"), 2));
}

#[test]
fn many_meshes_are_one_labelled_pass() {
    on_each_api(|gpu| {
        let target = Target::new(gpu, UVec2::ONE, Format::Rgba8).unwrap();
        let mut white = shader(Values::new(), "", "vec4(1)");
        let triangle = Mesh::without_attributes(3);
        gpu.show_labels(true);
        let calls = record(|| {
            white
                .draw_meshes(gpu, &target, &DrawState::default(), |pass| (0..3).try_for_each(|_| pass.mesh(&triangle)))
                .unwrap()
        });
        let labels_and_draws = calls.names().into_iter().filter(|name| name.contains("Debug") || name.contains("Draw"));
        let expected = if gpu.as_gl().is_some() {
            ["glPushDebugGroup", "glDrawArrays", "glDrawArrays", "glDrawArrays", "glPopDebugGroup"]
        } else {
            ["vkCmdBeginDebugUtilsLabelEXT", "vkCmdDraw", "vkCmdDraw", "vkCmdDraw", "vkCmdEndDebugUtilsLabelEXT"]
        };
        let names = labels_and_draws.filter(|name| !name.contains("ObjectName"));
        assert_eq!(names.map(|name| name.trim_end_matches("KHR")).collect::<Vec<_>>(), expected);
    });
}

#[test]
fn a_texture_is_named_after_the_pass_that_writes_it() {
    on_each_api(|gpu| {
        let target = Target::new(gpu, UVec2::ONE, Format::Rgba8).unwrap();
        let mut look = shader(Look::default(), "uniform vec4 tint;", "tint");
        look.draw(gpu, &target).unwrap();
        gpu.show_labels(true);
        let calls = record(|| look.draw(gpu, &target).unwrap());
        let Some(gl) = gpu.as_gl() else { return assert_eq!(calls.count("vkSetDebugUtilsObjectName"), 1) };
        let raw = target.output(0).unwrap().raw(&gl).unwrap();
        // SAFETY: the context is current, and the texture is alive.
        assert_eq!(unsafe { gl.glow().get_object_label(uniformly::glow::TEXTURE, raw.0.get()) }, "Look");
    });
}
