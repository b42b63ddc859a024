//! `Frameless`.

use uniformly::{
    Convention, Epoch, Format, FrameHistory, Frameless, Gpu, Sampler2D, Shader, Source, Stage, Target, Uniforms,
    Values,
    glam::{
        Mat4, UVec2, Vec3, Vec4,
        camera::rh::{proj::opengl, view},
        uvec2, vec3, vec4,
    },
    temporal::FramelessSettings,
};
use uniformly_tests::{cameras::LENSES, *};

const FRAME: f32 = 1.0 / 60.0;
/// With the default settings no pixel waits for more frames.
const LONGEST_WAIT: u64 = 20;

#[derive(Uniforms, Default)]
struct Flat {
    #[uniform(range = -1.0..)]
    value: Vec4,
}

fn wrap<U: Uniforms>(values: U, source: impl Into<Source>) -> Frameless<U> {
    Frameless::new(Shader::with_source(values, source))
}

fn flat(value: Vec4) -> Frameless<Flat> {
    wrap(Flat { value }, fragment("uniform vec4 value;", "value"))
}

fn target(gl: &mut Gpu, size: UVec2) -> Target {
    Target::new(gl, size, Format::Rgba16F).unwrap()
}

fn draw<U: Uniforms>(gl: &mut Gpu, shader: &mut Frameless<U>, elapsed: f32, output: &Target) -> Vec<Vec4> {
    shader.draw(gl, elapsed, output).unwrap();
    output.read(gl).unwrap()
}

fn share_of<T>(items: &[T], test: impl Fn(&T) -> bool) -> f32 {
    items.iter().filter(|item| test(item)).count() as f32 / items.len() as f32
}

fn share_shaded<U: Uniforms>(gl: &mut Gpu, shader: &Frameless<U>) -> f32 {
    share_of(&shader.waits().unwrap().read_integers(gl).unwrap(), |wait| wait.x == 0)
}

#[test]
fn pixels_come_due_by_the_law_at_any_frame_rate() {
    on_each_api(|gl| {
        let output = target(gl, uvec2(128, 128));
        let uneven = [0.01, 0.2, 0.0, 0.04];
        for quarter_second in [&[0.25][..], &[0.25 / 6.0; 6], &[0.25 / 36.0; 36], &uneven] {
            let mut shader = flat(Vec4::ZERO);
            *shader.settings_mut() = FramelessSettings { share: 0.8, period: 1.0, blend: 1.0, tile: 2 };
            shader.draw(gl, 0.0, &output).unwrap();
            shader.value = Vec4::ONE;
            for seconds in [0.25, 0.5, 0.75, 1.0] {
                for &elapsed in quarter_second.iter() {
                    shader.draw(gl, elapsed, &output).unwrap();
                }
                let (seen, law) =
                    (share_of(&output.read(gl).unwrap(), |texel| texel.x == 1.0), 1.0 - 0.2f32.powf(seconds));
                let deviation = (law * (1.0 - law) / 4096.0).sqrt();
                assert!((seen - law).abs() < 3.5 * deviation, "{seen} for {law}, in frames of {quarter_second:?}");
            }
        }
    });
}

#[test]
fn each_frame_shades_its_share_in_whole_tiles_and_none_starves() {
    on_each_api(|gl| {
        let output = target(gl, uvec2(128, 128));
        let mut shader = flat(Vec4::ZERO);
        let mut last = draw(gl, &mut shader, FRAME, &output);
        let mut shaded = 0.0;
        let mut longest = 0.0f32;
        for frame in (1..=60u8).map(f32::from) {
            shader.set_value(Vec4::splat(frame));
            let picture = draw(gl, &mut shader, FRAME, &output);
            for (index, (now, before)) in picture.iter().zip(&last).enumerate() {
                assert!(now == before || now.x == frame, "an older frame shows again");
                assert_eq!(*now, picture[index & !(7 * 128 + 7)], "a tile is torn");
                longest = longest.max(frame - now.x);
            }
            assert_eq!(share_shaded(gl, &shader), share_of(&picture, |texel| texel.x == frame));
            shaded += share_shaded(gl, &shader) / 60.0;
            last = picture;
        }
        assert!((shaded - 0.25).abs() < 0.012, "{shaded}");
        assert_eq!(longest as u64, LONGEST_WAIT - 1);
    });
}

#[test]
fn no_time_shades_nothing_and_a_full_share_or_a_long_pause_everything() {
    on_each_api(|gl| {
        let output = target(gl, uvec2(33, 17));
        for (share, elapsed, expected) in [(1.0, 0.0, 0.0), (1.0, 1e-4, 1.0), (0.25, 1.0, 1.0), (1e-6, f32::MAX, 1.0)] {
            let mut shader = flat(Vec4::ONE);
            shader.settings_mut().share = share;
            for _ in 0..2 {
                shader.draw(gl, elapsed, &output).unwrap();
            }
            assert_eq!(share_shaded(gl, &shader), expected, "share {share} after {elapsed} s");
        }
    });
}

#[test]
fn updates_blend_by_the_set_amount_and_arrive_exactly() {
    on_each_api(|gl| {
        let output = target(gl, uvec2(3, 3));
        let mut shader = flat(Vec4::ONE);
        *shader.settings_mut() = FramelessSettings { share: 1.0, blend: 0.125, ..Default::default() };
        assert_eq!(draw(gl, &mut shader, FRAME, &output), [Vec4::ONE; 9], "the first frame has nothing to blend with");
        shader.value = vec4(0.5, 2.0, -1.0, 1.0 + 1.0 / 128.0);
        assert_eq!(draw(gl, &mut shader, FRAME, &output)[4].truncate(), vec3(0.9375, 1.125, 0.75));
        for _ in 0..60 {
            shader.draw(gl, FRAME, &output).unwrap();
        }
        assert_eq!(output.read(gl).unwrap(), [shader.value; 9]);
    });
}

#[test]
fn a_value_that_is_not_finite_never_enters_the_picture() {
    on_each_api(|gl| {
        let glsl = fragment("uniform float bad;", "ivec2(gl_FragCoord.xy) == ivec2(2) ? vec4(bad) : vec4(0.5)");
        let output = target(gl, uvec2(5, 5));
        for bad in [f32::NAN, f32::INFINITY] {
            let mut shader = wrap(Values::new().with("bad", bad), &glsl);
            assert!(draw(gl, &mut shader, 0.0, &output).iter().all(|texel| texel.is_finite()));
            for (value, elapsed) in [(0.5, 0.0), (bad, 1.0)] {
                shader.set("bad", value);
                assert_eq!(draw(gl, &mut shader, elapsed, &output), [Vec4::splat(0.5); 25]);
            }
        }
    });
}

#[test]
fn the_users_glsl_runs_as_it_does_alone() {
    #[derive(Uniforms, Clone)]
    #[uniform(external(unset))]
    struct Textured {
        map: Sampler2D,
    }
    on_each_api(|gl| {
        let version = if is_es(gl) { "300 es" } else { "330 core" };
        let own_vertex = "out vec2 uv; void main() {
            uv = vec2(gl_VertexID & 1, gl_VertexID >> 1) * 4.0; gl_Position = vec4(uv - 1.0, 0.0, 1.0); }";
        // Vulkan has no external uniforms.
        let unset = if gl.as_gl().is_some() { "uniform float unset;" } else { "const float unset = 0.0;" };
        let declarations = format!("// A comment\n#version {version}\n#include <uniforms>\n{unset}");
        let expression = "vec4(uv, dFdx(uv.x) + unset, texture(map, uv).a); if (uv.x < 0.25) discard";
        let plain = Source::from(fragment(&declarations, expression));
        for source in [plain.clone(), plain.stage(Stage::Vertex, "own.vert", own_vertex)] {
            let size = uvec2(19, 11);
            let values = Textured { map: solid(gl, [51; 4]) };
            let [reference, output] = [(); 2].map(|()| target(gl, size));
            Shader::with_source(values.clone(), source.clone()).draw(gl, &reference).unwrap();
            let mut shader = wrap(values, source);
            for _ in 0..4 {
                let picture = draw(gl, &mut shader, FRAME, &output);
                assert_same_picture("frameless-alone", size, &picture, &reference.read(gl).unwrap(), 0.0);
            }
        }
    });
}

#[test]
fn new_values_and_new_glsl_arrive_and_a_region_is_kept_to() {
    on_each_api(|gl| {
        let whole = target(gl, uvec2(2, 1));
        let right = whole.region(uvec2(1, 0), UVec2::ONE);
        let mut shader = wrap(Values::new(), fragment("", "vec4(1.0)"));
        shader.draw(gl, 1.0, &right).unwrap();
        shader.set("level", 0.5);
        shader.replace_source(fragment("uniform float level;", "vec4(level)"));
        shader.draw(gl, 1.0, &right).unwrap();
        assert_eq!(whole.read(gl).unwrap(), [Vec4::ZERO, Vec4::splat(0.5)]);
    });
}

#[test]
fn faults_are_named_and_size_zero_is_none() {
    on_each_api(|gl| {
        let output = target(gl, uvec2(4, 4));
        let source = Source::new().stage(Stage::Fragment, "own.frag", "out vec4 c;\nvoid main() {\n c = absent;\n}");
        let error = wrap(Values::new(), source).draw(gl, FRAME, &output).unwrap_err();
        assert_says(error, &["`own.frag` does not compile", "own.frag:3", "absent"]);
        let error = wrap(Flat::default(), fragment("", "vec4(1)")).draw(gl, FRAME, &output);
        assert_says(error.unwrap_err(), &["`Flat` does not fit", "`value`"]);
        assert_says(flat(Vec4::splat(-2.0)).draw(gl, FRAME, &output).unwrap_err(), &["`value`", "range"]);

        let good = FramelessSettings::default();
        for (name, settings, elapsed) in [
            ("`settings.share`", FramelessSettings { share: 0.0, ..good }, FRAME),
            ("`settings.period`", FramelessSettings { period: f32::NAN, ..good }, FRAME),
            ("`settings.blend`", FramelessSettings { blend: 1.5, ..good }, FRAME),
            ("`settings.tile`", FramelessSettings { tile: 3, ..good }, FRAME),
            ("`elapsed`", good, -1.0),
        ] {
            let mut shader = flat(Vec4::ONE);
            *shader.settings_mut() = settings;
            assert_says(shader.draw(gl, elapsed, &output).unwrap_err(), &[name]);
        }

        let mut history = FrameHistory::new(Convention::OPENGL);
        let mut shader = flat(Vec4::ONE);
        shader.draw(gl, FRAME, &output.region(UVec2::ZERO, UVec2::ZERO)).unwrap();
        assert_says(shader.draw_reprojected(gl, &history, FRAME, &output).unwrap_err(), &["`Flat`", "location = 1"]);
        shader.replace_source(
            "uniform vec4 value; layout(location = 0) out vec4 c; layout(location = 1) out float depth;
             void main() { c = value; depth = 1.0; }",
        );
        assert_says(shader.draw_reprojected(gl, &history, FRAME, &output).unwrap_err(), &["`capture`"]);
        history.capture(0, Mat4::IDENTITY, uvec2(5, 4), Epoch::new());
        assert_says(shader.draw_reprojected(gl, &history, FRAME, &output).unwrap_err(), &["`output` is 4x4", "5x4"]);
    });
}

/// A card in front of a wall, under a sky. Blue tells which of them a pixel shows.
#[derive(Uniforms, Clone, Default)]
struct Card {
    to_world: Mat4,
    view: Mat4,
    tint: f32,
}

const CARD: &str = "
    #include <uniforms>
    in vec2 uv;
    layout(location = 0) out vec4 color;
    layout(location = 1) out float linear_depth;
    vec3 unproject(float z) { vec4 at = to_world * vec4(uv * 2.0 - 1.0, z, 1.0); return at.xyz / at.w; }
    void main() {
        vec3 from = unproject(0.3), ray = unproject(0.6) - from;
        vec3 card = from - ray * from.z / ray.z, wall = from - ray * (from.z + 6.0) / ray.z;
        bool is_card = all(lessThan(abs(card.xy), vec2(0.7)));
        vec3 at = is_card ? card : wall;
        color = vec4(0.0, 0.0, 0.5, tint);
        linear_depth = 0.0;
        if (!is_card && wall.y > 2.0) return;
        color = vec4(0.5 + 0.5 * sin(at.xy * (is_card ? 4.0 : 2.0)), float(is_card), tint);
        linear_depth = -(view * vec4(at, 1.0)).z;
    }";

/// How much the wall's colour can change from one pixel to the next, at 96 pixels across.
const STEEPEST_SLOPE: f32 = 0.12;

fn look_from(eye: Vec3, projection: Mat4, card: &mut Card) -> Mat4 {
    card.view = view::look_at_mat4(eye, Vec3::ZERO, Vec3::Y);
    card.to_world = (projection * card.view).inverse();
    projection * card.view
}

#[test]
fn waiting_pixels_follow_the_camera_and_what_comes_into_view_is_shaded_at_once() {
    on_each_api(|gl| {
        let size = uvec2(96, 96);
        let [output, reference] = [(); 2].map(|()| target(gl, size));
        let mut full = Shader::with_source(Card::default(), CARD);
        let steps = [vec3(0.012, 0.0, 0.0), vec3(-0.15, 0.05, 0.0), vec3(0.0, 0.0, -0.08), vec3(0.02, 0.0, 0.1)];
        let moves =
            LENSES.iter().map(|lens| (lens, vec3(0.06, -0.03, 0.0))).chain(steps.map(|step| (&LENSES[0], step)));
        for (lens, step) in moves {
            let mut history = FrameHistory::new(lens.convention);
            let epoch = Epoch::new();
            let mut shader = wrap(Card::default(), CARD);
            for id in 0..8 {
                let camera = look_from(Vec3::Z * 4.0 + step * id as f32, (lens.projection)(), &mut shader);
                history.capture(id, camera, size, epoch);
                if lens.convention.y_down {
                    shader.to_world *= Mat4::from_scale(vec3(1.0, -1.0, 1.0));
                }
                // No time passes, so only holes are shaded.
                shader.draw_reprojected(gl, &history, 0.0, &output).unwrap();
                assert!(id == 0 || share_shaded(gl, &shader) < 0.15, "{}, {step}: too much is shaded", lens.name);
            }
            *full = (**shader).clone();
            full.draw(gl, &reference).unwrap();
            let picture = output.read(gl).unwrap();
            let truth = reference.read(gl).unwrap();
            let is_wrong = |index: usize| {
                // A surface may be out of place by a pixel, and its edge by two.
                let x = index % 96;
                let y = index / 96;
                let near = |at: usize| at.saturating_sub(2)..(at + 3).min(96);
                let mut around = near(y).flat_map(|y| near(x).map(move |x| y * 96 + x));
                around.all(|other| truth[other].z == truth[index].z)
                    && !picture[index].abs_diff_eq(truth[index], STEEPEST_SLOPE)
            };
            let inner: Vec<_> = (0..truth.len()).map(|i| if is_wrong(i) { picture[i] } else { truth[i] }).collect();
            assert_same_picture(&format!("frameless-{}-{step}", lens.name), size, &inner, &truth, 0.0);
        }
    });
}

struct Walk {
    shader: Frameless<Card>,
    history: FrameHistory,
    epoch: Epoch,
}

impl Walk {
    fn new() -> Self {
        let history = FrameHistory::new(Convention::OPENGL);
        Self { shader: wrap(Card::default(), CARD), history, epoch: Epoch::new() }
    }

    /// Frame `id`, as it looks after `steps`.
    fn frame(&mut self, gl: &mut Gpu, id: u64, steps: u64, output: &Target) -> Vec<Vec4> {
        let eye = vec3(0.05 * steps as f32, 0.0, 4.0);
        let camera = look_from(eye, opengl::perspective(1.0, 1.0, 0.1, 50.0), &mut self.shader);
        self.shader.tint = steps as f32;
        self.history.capture(id, camera, output.size(), self.epoch);
        self.shader.draw_reprojected(gl, &self.history, FRAME, output).unwrap();
        output.read(gl).unwrap()
    }
}

#[test]
fn after_any_break_it_equals_a_new_one() {
    on_each_api(|gl| {
        let output = target(gl, uvec2(32, 32));
        let resized = target(gl, uvec2(31, 33));
        type Interrupt = fn(&mut Walk);
        let breaks: [(u64, &Target, Interrupt); 5] = [
            (4, &output, |_| ()),
            (3, &resized, |_| ()),
            (3, &output, |walk| walk.epoch = Epoch::new()),
            (3, &output, |walk| walk.history.invalidate()),
            (3, &output, |walk| walk.shader.invalidate()),
        ];
        for (next, after, interrupt) in breaks {
            let mut used = Walk::new();
            let mut new = Walk::new();
            for id in 0..3 {
                used.frame(gl, id, id, &output);
            }
            interrupt(&mut used);
            for id in 0..3 {
                assert_eq!(used.frame(gl, next + id, 3 + id, after), new.frame(gl, id, 3 + id, after));
            }
        }
    });
}

#[test]
fn drawn_twice_it_advances_once_and_at_rest_it_converges() {
    on_each_api(|gl| {
        let output = target(gl, uvec2(48, 48));
        let mut once = Walk::new();
        let mut twice = Walk::new();
        for id in 0..=5 + LONGEST_WAIT {
            twice.frame(gl, id, id.min(5), &output);
            assert_eq!(twice.frame(gl, id, id.min(5), &output), once.frame(gl, id, id.min(5), &output));
        }
        assert_eq!(output.read(gl).unwrap(), Walk::new().frame(gl, 0, 5, &output));
    });
}

#[test]
fn a_flat_colour_comes_out_unchanged_under_a_moving_camera() {
    on_each_api(|gl| {
        let output = target(gl, uvec2(21, 13));
        let value = vec4(0.25, 3.0, 0.0, 0.5);
        let mut walk = Walk::new();
        walk.shader.replace_source(CARD.replace("color = ", "color = vec4(0.25, 3.0, 0.0, 0.5) + 0.0 * "));
        walk.shader.settings_mut().blend = 0.3;
        for id in 0..6 {
            assert_eq!(walk.frame(gl, id, id, &output), [value; 21 * 13]);
        }
    });
}
