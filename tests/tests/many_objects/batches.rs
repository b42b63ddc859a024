//! A batch draws the same pixels as a loop over its objects, with fewer draw calls and uploads.

use proptest::{prelude::*, test_runner::TestRunner};
use uniformly::{
    Batch, Format, Gl, Gpu, Sampler2D, Shader, Transform, TransformStack, Uniforms,
    glam::{Vec3, Vec4, vec3},
    glow,
    gpu::Stats,
};
use uniformly_tests::{recorder::record, *};

use crate::stage::*;

/// One object of a batch. It takes 80 bytes in the batch's uniform block.
#[derive(Uniforms, Clone, Default)]
struct Sprite {
    model: Transform,
    #[uniform(range = 0.0..=1.0)]
    tint: Vec4,
}

#[derive(Uniforms, Default)]
#[shader(vertex = "shaders/sprite.vert", fragment = "shaders/sprite.frag")]
struct Sprites {
    zoom: f32,
    albedo: Sampler2D,
    #[uniform(flatten)]
    sprite: Sprite,
}

/// A random translucent sprite, small enough that each of `among` such sprites stays partly visible.
fn sprite(seed: usize, among: usize) -> Sprite {
    let mut random = fastrand::Rng::with_seed(seed as u64);
    let [x, y, r, g, b, a] = [(); 6].map(|()| random.f32());
    let size = (4.0 / (among as f32).sqrt()).min(1.0);
    let model = TransformStack::new()
        .translate(vec3(x, y, 0.0) * (2.0 - size) - vec3(1.0, 1.0, 0.0))
        .scale(Vec3::splat(size))
        .top();
    Sprite { model, tint: Vec4::new(r, g, b, 0.3 + 0.4 * a) }
}

/// Sprites in a batch that is keyed by texture, and a shader that draws the same sprites one by one.
struct Scene {
    batch: Batch<Sprites, Sprite, Sampler2D>,
    looped: Shader<Sprites>,
    textures: [Sampler2D; 2],
    /// For each object, the index of its texture in `textures`.
    keys: Vec<usize>,
}

impl Scene {
    fn new(gpu: &mut Gpu) -> Self {
        enable_blending(gpu);
        let sprites = || Sprites { zoom: 1.0, ..Sprites::default() };
        let textures = [solid(gpu, [255; 4]), solid(gpu, [255, 128, 0, 255])];
        Self { batch: Batch::new(sprites()), looped: Shader::new(sprites()), textures, keys: Vec::new() }
    }

    fn push(&mut self, key: usize, sprite: Sprite) {
        self.keys.push(key);
        self.batch.push_keyed(self.textures[key].clone(), sprite);
    }

    fn truncate(&mut self, len: usize) {
        self.keys.truncate(len);
        self.batch.truncate(len);
    }

    /// Replaces the objects with `count` sprites of the first texture.
    fn fill(&mut self, count: usize) {
        self.truncate(0);
        for index in 0..count {
            self.push(0, sprite(index, count));
        }
    }

    fn draw(&mut self, gpu: &mut Gpu) -> uniformly::Result<()> {
        self.batch.draw_runs(gpu, |pass, texture, count| {
            pass.set_albedo(texture.clone());
            pass.draw(|native| any_triangles(native, count))
        })
    }

    fn draw_loop(&mut self, gpu: &mut Gpu) -> uniformly::Result<()> {
        self.looped.zoom = self.batch.zoom;
        self.looped.bound(gpu, |pass| {
            self.batch.objects().iter().zip(&self.keys).try_for_each(|(sprite, &key)| {
                pass.set_albedo(self.textures[key].clone());
                pass.set_sprite(sprite.clone());
                pass.draw(|native| any_triangles(native, 1))
            })
        })
    }

    /// Asserts that the batch draws the loop's pixels, and returns the statistics of the batch's draw.
    #[track_caller]
    fn assert_matches_loop(&mut self, gpu: &mut Gpu) -> Stats {
        let mut stats = Stats::default();
        let batched = picture(gpu, Format::Rgba8, |gpu| {
            let before = gpu.stats();
            self.draw(gpu)?;
            stats = gpu.stats() - before;
            Ok(())
        });
        let looped = picture(gpu, Format::Rgba8, |gpu| self.draw_loop(gpu)).unwrap();
        assert_eq!(looped.iter().all(|texel| *texel == Vec4::ZERO), self.keys.is_empty(), "the picture is blank");
        assert_same_picture(&format!("batch-of-{}", self.keys.len()), SIZE, &batched.unwrap(), &looped, 0.0);
        stats
    }
}

#[test]
fn a_batch_gives_the_loops_pixels_with_blending_on() {
    on_each_api(|gpu| {
        let mut scene = Scene::new(gpu);
        let per_block = gpu.limits().uniform_block_size.min(64 << 10) / 80;
        for (count, draws) in [(0, 0), (1, 1), (per_block, 1), (per_block + 1, 2)] {
            scene.fill(count);
            // The last object is the one that a fault at the block's end would lose.
            if let Some(last) = scene.batch.objects_mut().last_mut() {
                *last = sprite(0, 1);
            }
            assert_eq!(scene.assert_matches_loop(gpu).draws, draws, "{count} objects");
        }
        scene.fill(100_000);
        assert!(scene.assert_matches_loop(gpu).draws as usize <= 100_000 / (per_block - 4) + 1);
    });
}

#[test]
fn a_change_of_key_splits_the_batch_and_keeps_the_order() {
    on_each_api(|gpu| {
        let mut scene = Scene::new(gpu);
        for (index, key) in [0, 0, 1, 1, 1, 0, 1].into_iter().enumerate() {
            scene.push(key, sprite(index, 1));
        }
        assert_eq!(scene.assert_matches_loop(gpu).draws, 4);
        scene.truncate(4);
        scene.push(1, sprite(9, 1));
        assert_eq!(scene.assert_matches_loop(gpu).draws, 2);
    });
}

#[test]
fn four_instances_over_two_draws_each_get_their_own_values() {
    #[derive(Uniforms)]
    struct Column {
        column: i32,
    }
    on_each_api(|gpu| {
        let glsl = fragment("uniform int column;", "vec4(column + 1)")
            .replace("color =", "if (int(gl_FragCoord.x) != column) discard; color =");
        let mut batch = Batch::with_source(uniformly::Values::new(), glsl);
        for column in 0..4 {
            batch.push_keyed(column / 2, Column { column });
        }
        let mut counts = Vec::new();
        let drawn = picture(gpu, Format::Rgba32F, |gpu| {
            batch.draw_runs(gpu, |pass, &key, count| {
                counts.push((key, count));
                pass.draw(|native| any_triangles(native, count))
            })
        });
        assert_eq!(drawn.unwrap()[..5], [1.0, 2.0, 3.0, 4.0, 0.0].map(Vec4::splat));
        assert_eq!(counts, [(0, 2), (1, 2)]);
    });
}

#[test]
fn only_the_objects_that_changed_are_uploaded() {
    on_each_api(|gpu| {
        let mut scene = Scene::new(gpu);
        scene.fill(1000);
        scene.assert_matches_loop(gpu);
        let mut uploads_and_bytes = |scene: &mut Scene| {
            let stats = scene.assert_matches_loop(gpu);
            (stats.uploads, stats.bytes)
        };
        assert_eq!(uploads_and_bytes(&mut scene), (0, 0));
        for index in [3, 500, 501, 999] {
            scene.batch[index] = sprite(index + 1000, 1);
        }
        scene.batch[700].tint *= 1.0;
        assert_eq!(uploads_and_bytes(&mut scene), (3, 4 * 80));
        scene.fill(1000);
        assert_eq!(uploads_and_bytes(&mut scene), (3, 4 * 80), "pushed anew");
        scene.batch.set_zoom(0.5);
        assert_eq!(uploads_and_bytes(&mut scene), (1, 4), "a shared value");
    });
}

#[test]
fn a_buffer_that_changes_almost_everywhere_is_filled_anew_and_then_patched_again() {
    on_each_gl(|gl| {
        let mut scene = Scene::new(gl);
        scene.fill(2000);
        scene.assert_matches_loop(gl);
        scene.batch.objects_mut().reverse();
        let calls = record(|| _ = scene.assert_matches_loop(gl));
        assert_eq!([calls.count("glBufferData"), calls.count("glBufferSubData")], [1, 0]);
        scene.batch[1999] = sprite(0, 1);
        assert_eq!(scene.assert_matches_loop(gl).bytes, 80);
    });
}

#[test]
fn random_edits_of_a_kept_batch_never_leave_it_stale() {
    on_each_api(|gpu| {
        let state = std::cell::RefCell::new((Scene::new(gpu), gpu));
        let edits = prop::collection::vec((0..5, 0..900usize, any::<u16>()), 1..6);
        let outcome = TestRunner::new(seeded(25)).run(&edits, |edits| {
            let (scene, gpu) = &mut *state.borrow_mut();
            for (kind, count, seed) in edits {
                let index = count % scene.keys.len().max(1);
                let seed = usize::from(seed);
                match kind {
                    0 => scene.truncate(count),
                    1 => {
                        for n in 0..count / 2 {
                            scene.push((seed + n / 97) % 2, sprite(seed + n, 300));
                        }
                    }
                    _ if scene.keys.is_empty() => scene.push(0, sprite(seed, 1)),
                    2 => scene.batch.objects_mut().swap(0, index),
                    _ => scene.batch[index] = sprite(seed, 1),
                }
            }
            scene.assert_matches_loop(gpu);
            Ok(())
        });
        outcome.unwrap();
    });
}

#[test]
fn a_batch_refilled_between_draws_of_one_frame_shows_each_set_of_objects() {
    on_each_api(|gpu| {
        let mut scene = Scene::new(gpu);
        let [batched, looped] = [Scene::draw, Scene::draw_loop].map(|draw| {
            let draws = |gpu: &mut Gpu| {
                for count in [40, 3, 900] {
                    scene.fill(count);
                    draw(&mut scene, gpu)?;
                }
                Ok(())
            };
            picture(gpu, Format::Rgba8, draws).unwrap()
        });
        assert_same_picture("refilled", SIZE, &batched, &looped, 0.0);
    });
}

#[test]
fn a_bad_object_is_named_and_nothing_is_drawn_or_lost() {
    on_each_api(|gpu| {
        let mut scene = Scene::new(gpu);
        scene.fill(50);
        scene.assert_matches_loop(gpu);
        scene.batch[2] = sprite(99, 1);
        scene.batch[7].tint.x = 1.5;
        let before = gpu.stats();
        assert_says(scene.draw(gpu).unwrap_err(), &["`tint` (", "batches.rs:", "of object 7 holds 1.5"]);
        assert_eq!((gpu.stats() - before).draws, 0);
        scene.batch[7].tint.x = 1.0;
        scene.assert_matches_loop(gpu);
    });
}

#[test]
fn a_batch_works_on_another_context_and_after_a_loss() {
    let mut contexts = [Gl::headless().unwrap(), Gl::headless_es().unwrap()];
    let mut scene = Scene::new(&mut contexts[0]);
    for (round, which) in [0, 1, 0, 0].into_iter().enumerate() {
        let gl = &mut contexts[which];
        if round == 3 {
            gl.reset_after_loss();
        }
        scene.textures = Scene::new(gl).textures;
        scene.fill(20);
        scene.batch[round] = sprite(round + 50, 1);
        scene.assert_matches_loop(gl);
    }
}

#[test]
fn a_call_between_two_runs_does_not_lose_the_objects() {
    on_each_api(|gpu| {
        let mut scene = Scene::new(gpu);
        let mut other = Scene::new(gpu);
        for index in 0..6 {
            scene.push(index / 2 % 2, sprite(index, 1));
        }
        other.push(0, Sprite::default());
        let batched = picture(gpu, Format::Rgba8, |gpu| {
            scene.batch.draw_runs(gpu, |pass, texture, count| {
                other.draw(pass.api())?;
                pass.set_albedo(texture.clone());
                pass.draw(|native| any_triangles(native, count))
            })
        });
        let looped = picture(gpu, Format::Rgba8, |gpu| scene.draw_loop(gpu));
        assert_same_picture("between-runs", SIZE, &batched.unwrap(), &looped.unwrap(), 0.0);
    });
}

#[test]
fn runs_bind_no_program_texture_or_block_twice() {
    on_each_gl(|gl| {
        let mut scene = Scene::new(gl);
        for index in 0..3000 {
            scene.push(usize::from(index % 1000 < 10), sprite(index, 3000));
        }
        let stats = scene.assert_matches_loop(gl);
        let calls = record(|| picture(gl, Format::Rgba8, |gpu| scene.draw(gpu)).unwrap());
        let draws = calls.0.iter().skip_while(|call| call.name != "glUseProgram").cloned();
        let calls = recorder::Calls(draws.take_while(|call| call.name != "glGetIntegerv").collect());
        assert_eq!(calls.count("glDrawArraysInstanced") as u64, stats.draws);
        assert_eq!([calls.count("glUseProgram"), calls.count("glBindTexture"), calls.buffer_uploads()], [1, 6, 0]);
        let ranges: Vec<_> = calls.named("glBindBufferRange").map(|call| call.arguments[3]).collect();
        // Each run of 990 objects takes two blocks, and each short run lies in the block before it.
        assert_eq!(ranges.len(), 7);
        assert!(ranges.is_sorted_by(|a, b| a < b), "{ranges:?}");
    });
}

/// Wraps the current context, so that it reports this largest block size and an offset alignment of 256.
fn with_block_limit<const SIZE: i32>() -> Gl {
    unsafe extern "C" fn get<const SIZE: i32>(name: u32, value: *mut i32) {
        // SAFETY: this stands in for the function of that name, with the caller's arguments.
        unsafe {
            type Get = unsafe extern "C" fn(u32, *mut i32);
            match name {
                glow::MAX_UNIFORM_BLOCK_SIZE => *value = SIZE,
                glow::UNIFORM_BUFFER_OFFSET_ALIGNMENT => *value = 256,
                _ => recorder::gl_function::<Get>(c"glGetIntegerv")(name, value),
            }
        }
    }
    // SAFETY: the caller has made a context current.
    unsafe {
        Gl::from_loader(|name| if name == c"glGetIntegerv" { get::<SIZE> as _ } else { recorder::proc_address(name) })
    }
    .unwrap()
}

#[test]
fn the_array_is_capped_by_a_small_block_limit_and_under_a_huge_one() {
    on(Gl::headless, |_| {
        for (mut gl, draws) in [(with_block_limit::<{ 16 << 10 }>(), 5), (with_block_limit::<{ 128 << 20 }>(), 2)] {
            let mut scene = Scene::new(&mut gl);
            scene.fill(1000);
            assert_eq!(scene.assert_matches_loop(&mut gl).draws, draws);
        }
    });
}
