//! Push constants, the ring of uniform buffers, and the caches of pipelines and descriptor sets repeat no work.

use uniformly::{
    Convention, Epoch, Format, FrameHistory, PushHistory, Sampler2D, Shader, Source, Stage, Storage, Target, Uniforms,
    Values,
    ash::vk,
    glam::{Mat3, Mat4, UVec2, UVec3, Vec2, Vec4, uvec2, vec2, vec4},
    vulkan::{Blend, Commands, MeshState},
};
use uniformly_tests::{recorder::record, vulkan::*, *};

fn record_triangle(commands: Commands) {
    any_triangle(uniformly::Native::Vulkan(commands));
}

#[derive(Uniforms)]
struct Level {
    #[uniform(push)]
    level: f32,
}

#[test]
fn constants_are_pushed_again_after_another_programs_and_in_a_new_buffer() {
    #[derive(Uniforms, Clone, Default)]
    struct Sum {
        sum: f32,
    }
    #[derive(Uniforms, Default)]
    struct Add {
        #[uniform(push)]
        step: f32,
        total: Storage<Sum>,
    }
    on_host(|host, guest| {
        let mut a = shader(Level { level: 3.0 }, "uniform float level;", "vec4(level)");
        let add = "layout(local_size_x = 1) in;\n#include <uniforms>\nvoid main() { total.sum += step; }";
        let mut b =
            Shader::with_source(Add { step: 7.0, ..Add::default() }, Source::new().stage(Stage::Compute, "add", add));
        let target = host.lend_queue(guest, |gpu| Target::new(gpu, uvec2(4, 1), Format::Rgba32F));
        let mut pushes_of_a_draw = |gpu: &mut uniformly::Gpu, x| {
            record(|| a.draw(gpu, &target.region(uvec2(x, 0), UVec2::ONE)).unwrap()).count("vkCmdPushConstants")
        };
        let first = host.record_frame(guest, |vulkan| {
            let [new, unchanged] = [0, 1].map(|x| pushes_of_a_draw(vulkan, x));
            b.dispatch(vulkan, UVec3::ONE).unwrap();
            Ok([new, unchanged, pushes_of_a_draw(vulkan, 2)])
        });
        let second = host.record_frame(guest, |vulkan| Ok(pushes_of_a_draw(vulkan, 3)));
        assert_eq!((first, second), ([1, 0, 1], 1));
        let read = host.lend_queue(guest, |gpu| Ok((target.read(gpu)?, b.total.read(gpu)?.sum)));
        assert_eq!(read, (vec![Vec4::splat(3.0); 4], 7.0));
    });
}

#[test]
fn the_frame_history_travels_as_push_constants() {
    #[derive(Uniforms)]
    struct Reproject {
        history: PushHistory,
    }
    on_vulkan(|vulkan| {
        let mut history = FrameHistory::new(Convention::VULKAN);
        let epoch = Epoch::new();
        for frame in 0..2 {
            history.capture(frame, Mat4::from_translation([frame as f32, 0.0, 0.0].into()), uvec2(5, 6), epoch);
        }
        let declarations = "#include <uniformly/frame_history.glsl>\nuniform PushHistory history;";
        let expression = "vec4(history.params.xyz, history.reprojection[3].x)";
        let mut reproject = shader(Reproject { history: history.push() }, declarations, expression);
        let target = Target::new(vulkan, UVec2::ONE, Format::Rgba32F).unwrap();
        reproject.draw(vulkan, &target).unwrap();
        history.capture(2, Mat4::from_translation([4.0, 0.0, 0.0].into()), uvec2(5, 6), epoch);
        reproject.set_history(history.push());
        assert_eq!(record(|| reproject.draw(vulkan, &target)).names(), ["vkCmdPushConstants", "vkCmdDraw"]);
        assert_eq!(target.read(vulkan).unwrap(), [vec4(5.0, 6.0, 1.0, -3.0)]);
    });
}

#[test]
fn inside_bound_only_changes_come_between_the_draws() {
    #[derive(Uniforms)]
    struct Lit {
        source: Sampler2D,
        #[uniform(push)]
        gain: f32,
        offset: f32,
    }
    on_vulkan(|vulkan| {
        let [white, red] = [[255; 4], [255, 0, 0, 255]].map(|color| solid(vulkan, color));
        let mut lit = shader(
            Lit { source: red.clone(), gain: 1.0, offset: 0.0 },
            "#include <uniforms>",
            "texture(source, uv) * gain + offset",
        );
        pixel(vulkan, &mut lit);
        lit.source = white;
        let target = Target::new(vulkan, UVec2::ONE, Format::Rgba32F).unwrap();
        target.bind(vulkan).unwrap();
        let draws = lit.bound(vulkan, |pass| {
            pass.draw(record_triangle)?;
            assert_eq!(record(|| pass.draw(record_triangle)).names(), ["vkCmdDraw"]);
            pass.set_gain(2.0);
            assert_eq!(record(|| pass.draw(record_triangle)).names(), ["vkCmdPushConstants", "vkCmdDraw"]);
            pass.gain = 2.0;
            pass.offset = 0.5;
            assert_eq!(record(|| pass.draw(record_triangle)).names(), ["vkCmdBindDescriptorSets", "vkCmdDraw"]);
            pass.set_source(red);
            assert_eq!(record(|| pass.draw(record_triangle)).names(), ["vkCmdBindDescriptorSets", "vkCmdDraw"]);
            Ok(())
        });
        draws.unwrap();
        assert_eq!(target.read(vulkan).unwrap(), [vec4(2.5, 0.5, 0.5, 2.5)]);
    });
}

#[test]
fn unchanged_values_are_copied_once_in_a_frame() {
    on_host(|host, guest| {
        // If each draw copied these 16 KB, they would fill three chunks of the ring.
        let large = |level| Values::new().with("many", vec![Vec4::splat(level); 1000]);
        let [mut a, mut b] =
            [1.0, 2.0].map(|level| shader(large(level), "uniform vec4 many[1000];", &format!("many[999] * {level:?}")));
        let target = host.lend_queue(guest, |gpu| Target::new(gpu, UVec2::ONE, Format::Rgba32F));
        let calls = record(|| {
            host.record_frame(guest, |vulkan| {
                for _ in 0..100 {
                    a.draw(vulkan, &target)?;
                    b.draw(vulkan, &target)?;
                }
                Ok(())
            })
        });
        assert_eq!([calls.count("vkCreateBuffer"), calls.count("vkCmdDraw")], [1, 200]);
        assert_eq!(host.lend_queue(guest, |gpu| target.read(gpu)), [Vec4::splat(4.0)]);
    });
}

#[test]
fn five_thousand_textures_a_frame_are_all_drawn_and_the_pools_stop_growing() {
    #[derive(Uniforms, Default)]
    struct Dot {
        map: Sampler2D,
        #[uniform(push)]
        at: Vec2,
    }
    const SIZE: UVec2 = uvec2(100, 50);
    on_host(|host, guest| {
        let vertex = "uniform vec2 at; out vec2 uv; void main() { uv = at; gl_Position = vec4(at, 0, 1); }";
        let source =
            Source::from(fragment("uniform sampler2D map;", "texture(map, uv)")).stage(Stage::Vertex, "dot", vertex);
        let mut dot = Shader::with_source(Dot::default(), source);
        let color = |index: u32| index.to_le_bytes();
        let (maps, target) = host.lend_queue(guest, |gpu| {
            Ok((
                (0..5000).map(|index| solid(gpu, color(index))).collect::<Vec<_>>(),
                Target::new(gpu, SIZE, Format::Rgba8)?,
            ))
        });
        // SAFETY: the state is valid.
        unsafe {
            guest.set_mesh_state(&MeshState { topology: vk::PrimitiveTopology::POINT_LIST, ..MeshState::default() })
        };
        let mut pools = Vec::new();
        for frame in 0..10 {
            let draw = |vulkan: &mut uniformly::Vulkan| {
                target.bind(vulkan)?;
                dot.bound(vulkan, |pass| {
                    (0..5000).try_for_each(|index| {
                        pass.set_map(maps[(index + frame) as usize % 5000].clone());
                        pass.set_at(
                            (uvec2(index % SIZE.x, index / SIZE.x).as_vec2() + 0.5) / SIZE.as_vec2() * 2.0 - 1.0,
                        );
                        // SAFETY: `bound` has bound the pipeline and its descriptors, and no attributes are read.
                        pass.draw(|commands| unsafe { commands.device.cmd_draw(commands.buffer, 1, 1, 0, 0) })
                    })
                })
            };
            let calls = record(|| host.record_frame(guest, draw));
            pools.push(calls.count("vkCreateDescriptorPool"));
        }
        assert!(pools[0] <= 12 && pools[1..] == [0; 9], "{pools:?}");
        let pixels = host.lend_queue(guest, |gpu| target.read(gpu));
        assert!(pixels.into_iter().map(bytes).eq((0..5000).map(|index| color((index + 9) % 5000))));
    });
}

#[test]
fn the_descriptor_sets_of_dropped_textures_are_reused() {
    on_host(|host, guest| {
        let mut copy = shader(Values::new(), "uniform sampler2D map;", "texture(map, uv)");
        let target = host.lend_queue(guest, |gpu| Target::new(gpu, UVec2::ONE, Format::Rgba8));
        let mut pools_made_by_frames = |ids: std::ops::Range<u8>| {
            let mut draw = |vulkan: &mut uniformly::Vulkan, id| {
                (0..5).try_for_each(|_| {
                    copy.set("map", solid(vulkan, [id; 4]));
                    copy.draw(vulkan, &target)
                })
            };
            let calls = record(|| {
                for id in ids {
                    host.record_frame(guest, |vulkan| draw(vulkan, id));
                }
            });
            calls.count("vkCreateDescriptorPool")
        };
        assert!(pools_made_by_frames(0..20) > 0);
        assert_eq!(pools_made_by_frames(20..60), 0);
        assert_eq!(bytes(host.lend_queue(guest, |gpu| target.read(gpu))[0]), [59; 4]);
    });
}

#[test]
fn a_pipeline_is_made_once_for_each_state() {
    on_vulkan(|vulkan| {
        let mut level = shader(Level { level: 0.25 }, "uniform float level;", "vec4(level)");
        let target = Target::new(vulkan, UVec2::ONE, Format::Rgba16F).unwrap();
        target.bind(vulkan).unwrap();
        let calls = record(|| {
            level.bound(vulkan, |pass| {
                [None, Some(Blend::ADD), None, Some(Blend::ADD), Some(Blend::ADD)].into_iter().try_for_each(|blend| {
                    // SAFETY: the state is valid.
                    unsafe { pass.api().set_mesh_state(&MeshState { blend, ..MeshState::default() }) };
                    pass.draw(record_triangle)
                })
            })
        });
        assert_eq!(calls.count("vkCreateGraphicsPipelines"), 2);
        assert_eq!(target.read(vulkan).unwrap(), [Vec4::splat(0.75)]);
    });
}

#[test]
fn a_target_without_alpha_is_blended_as_if_it_were_opaque() {
    on_vulkan(|vulkan| {
        let mut level = shader(Level { level: 0.2 }, "uniform float level;", "vec4(level)");
        let target = Target::new(vulkan, UVec2::ONE, Format::Rgb8).unwrap();
        target.clear(vulkan, vec4(0.4, 0.4, 0.4, 0.0), 1.0).unwrap();
        target.bind(vulkan).unwrap();
        let blend = Some(Blend::sum(vk::BlendFactor::DST_ALPHA, vk::BlendFactor::ONE_MINUS_DST_ALPHA));
        // SAFETY: the state is valid.
        unsafe { vulkan.set_mesh_state(&MeshState { blend, ..MeshState::default() }) };
        level.bound(vulkan, |pass| pass.draw(record_triangle)).unwrap();
        assert_eq!(bytes(target.read(vulkan).unwrap()[0]), [51, 51, 51, 255]);
    });
}

#[test]
fn an_array_that_each_pixel_indexes_for_itself_is_not_pushed() {
    #[derive(Uniforms)]
    struct Steps {
        #[uniform(push)]
        steps: [f32; 2],
    }
    on_vulkan(|vulkan| {
        let mut steps = shader(Steps { steps: [3.0, 4.0] }, "#include <uniforms>", "vec4(steps[int(gl_FragCoord.x)])");
        let calls =
            record(|| assert_eq!(try_pixels(vulkan, &mut steps, uvec2(2, 1)).unwrap(), [3.0, 4.0].map(Vec4::splat)));
        assert_eq!([calls.count("vkCmdPushConstants"), calls.count("vkCmdDraw")], [0, 1]);
    });
}

#[test]
fn every_kind_of_plain_value_can_be_pushed_in_either_stage() {
    #[derive(Uniforms)]
    struct Inner {
        on: bool,
        turn: Mat3,
    }
    #[derive(Uniforms)]
    struct Mixed {
        #[uniform(push)]
        shift: Vec2,
        between: f32,
        #[uniform(push)]
        inner: Inner,
        #[uniform(push)]
        steps: [i32; 2],
    }
    on_each_api(|gpu| {
        let vertex = "#include <uniforms>\nout vec2 uv; void main() { uv = shift + float(steps[0]);
            gl_Position = vec4(gl_VertexID % 2 * 4 - 1, gl_VertexID / 2 * 4 - 1, 0, 1); }";
        let fragment =
            fragment("#include <uniforms>", "vec4(uv.y, between, inner.on ? inner.turn[2].y : 0.0, steps[1])");
        let inner = Inner { on: true, turn: Mat3::from_cols_array(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0, 8.0]) };
        let values = Mixed { shift: vec2(1.0, 2.0), between: 5.0, inner, steps: [10, -20] };
        let mut mixed = Shader::with_source(values, Source::from(fragment).stage(Stage::Vertex, "a.vert", vertex));
        assert_eq!(pixel(gpu, &mut mixed), vec4(12.0, 5.0, 7.0, -20.0));
        mixed.steps[1] = 3;
        assert_eq!(pixel(gpu, &mut mixed).w, 3.0);
    });
}
