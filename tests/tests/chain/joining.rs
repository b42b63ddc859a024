//! Neighbouring per-pixel filters share one draw. `random` compares their picture with that of separate draws.

use uniformly::{
    Block, Catalog, Chain, Format, Gl, Gpu, Input, Meaning, Sampler2D, Shader, Source, Stage, Target, Texture,
    Uniforms, Values,
    glam::{UVec2, Vec3, Vec4, vec3, vec4},
    image::*,
};
use uniformly_tests::*;

use crate::rig::{Lift, RESULT, Rig, SIZE, per_pixel, step, texels, tint};

fn exposure(stops: f32) -> Shader<Exposure> {
    Shader::new(Exposure { stops, ..Exposure::default() })
}

/// A filter whose only value besides its input is `gain`.
fn with_gain(gain: f32, glsl: impl Into<Source>) -> Shader<Values> {
    Shader::with_source(Values::new().with("source", Sampler2D::default()).with("gain", gain), glsl)
}

/// A chain that runs every pass at every draw.
fn without_skipping() -> Chain {
    let mut chain = Chain::new();
    chain.set_skipping(false);
    chain
}

fn draws(gpu: &mut Gpu, chain: &mut Chain, input: &Sampler2D, output: &Target) -> u64 {
    let before = gpu.stats();
    chain.draw(gpu, input, output).unwrap();
    (gpu.stats() - before).draws
}

#[test]
fn all_the_shipped_per_pixel_filters_are_one_draw_from_bytes_to_bytes() {
    let names = "sharpen exposure contrast saturation hue white_balance levels color_matrix lut vignette tone_map blend \
        opacity transfer";
    on_each_api(|gpu| {
        let mut chain = Chain::new();
        for name in names.split(' ') {
            let id = chain.push_boxed(catalog().make(name).unwrap());
            chain[id].mix = 0.5;
        }
        let photo = Texture::new(gpu, UVec2::ONE, Format::Srgba8, &[40, 90, 200, 255]).unwrap().sampler();
        chain.connect_field(Input::Chain, chain.find::<Shader<Blend>>().unwrap(), "layer").unwrap();
        let target = Target::new(gpu, UVec2::ONE, Format::Rgba8).unwrap();
        assert_eq!(draws(gpu, &mut chain, &photo, &target), 1);
        assert_eq!((chain.stats().passes_run, chain.stats().pooled_targets), (14, 0));
    });
}

#[test]
fn no_value_mix_or_bypass_links_a_program() {
    on(Gl::headless, |gl| {
        let rig = Rig::new(gl);
        rig.input.set_meaning(Meaning::Encoded);
        let mut chain = Chain::new();
        let first = chain.push(exposure(0.0));
        chain.push(tint(Vec3::ONE));
        chain.push(Shader::new(Transfer { direction: Direction::Decode, ..Transfer::default() }));
        chain.push(exposure(0.0));
        rig.draws(gl, &mut chain);
        let calls = recorder::record(|| {
            for switches in 1..16 {
                chain[first].stops = switches as f32 / 16.0;
                for (index, slot) in chain.slots_mut().enumerate() {
                    slot.bypass = switches & (1 << index) == 0;
                    slot.mix = [1.0, 0.5][(switches + index) % 2];
                }
                assert_eq!(rig.draws(gl, &mut chain), 1);
            }
        });
        assert_eq!(calls.count("glLinkProgram"), 0);
    });
}

#[test]
fn a_joined_draw_is_a_dispatch_only_if_all_its_filters_allow_that() {
    on(Gl::headless, |gl| {
        gl.force_pass_stage(Stage::Compute).unwrap();
        let rig = Rig::new(gl);
        let mut chain = without_skipping();
        chain.push(exposure(1.0));
        let users = chain.push(tint(Vec3::splat(2.0)));
        for allows in [false, true] {
            chain[users].allow_compute(allows);
            let calls = recorder::record(|| rig.draws(gl, &mut chain));
            assert_eq!(
                [calls.count("glDrawArrays"), calls.count("glDispatchCompute")],
                [!allows, allows].map(usize::from)
            );
            rig.assert_shows(gl, &mut chain, |rgb| rgb * 4.0);
        }
    });
}

#[derive(Uniforms, Clone)]
struct Band {
    gain: f32,
    shifts: [f32; 2],
}

#[derive(Uniforms)]
struct Graded {
    #[uniform(name = "source")]
    input: Sampler2D,
    #[uniform(flatten)]
    flat: Band,
    bands: Vec<Band>,
    extra: Option<f32>,
}

#[test]
fn names_macros_and_includes_of_two_filters_do_not_clash() {
    let clashing = |factor: f32| {
        let helpers = "#include \"common.glsl\"
            precision lowp int;
            const float r = 1.0, _x = 0.0, PASS = 0.0;
            struct Controls { float gain, color[2]; };
            float passes = 0.0;
            vec3 converted(vec3 rgb) { passes += r; return rgb * FACTOR * passes + _x + PASS; }";
        let body = "Controls own; own.gain = gain; { float gain = own.gain; color.r *= gain; }
            return vec4(converted(color.rgb), color.a);";
        let source =
            Source::from(per_pixel(helpers, body)).include("common.glsl", format!("#define FACTOR {factor:?}"));
        with_gain(factor, source.define("finite", "oops").define("PASS_COUNT", 9))
    };
    let band = |gain| Band { gain, shifts: [0.0, gain] };
    let graded = || {
        let body = "return vec4(color.rgb * gain * bands[1].gain + shifts[1] + bands[0].shifts[1] + extra, color.a);";
        let values =
            Graded { input: Sampler2D::default(), flat: band(0.5), bands: vec![band(1.0), band(4.0)], extra: None };
        Shader::with_source(values, Source::from(per_pixel("", body)).define("bands_LENGTH", 3))
    };
    on_each_api(|gpu| {
        let rig = Rig::new(gpu);
        let mut chain = without_skipping();
        for factor in [2.0, 0.25, 2.0] {
            chain.push(clashing(factor));
        }
        chain.push(graded());
        let last = chain.push(graded());
        chain[last].extra = Some(1.0);
        rig.assert_shows(gpu, &mut chain, |rgb| (rgb * 2.0 + 1.5) * 2.0 + 2.5);
        assert_eq!(rig.draws(gpu, &mut chain), 1);
    });
}

#[derive(Uniforms, Default)]
struct Lifted {
    source: Sampler2D,
    lift: Block<Lift>,
}

#[test]
fn a_filter_that_cannot_share_a_draw_has_its_own() {
    let double = "return vec4(color.rgb * gain, color.a);";
    on_each_api(|gpu| {
        let rig = Rig::new(gpu);
        let mut edited = with_gain(2.0, per_pixel("", double));
        edited.define("EDITED", 1);
        let lifted =
            Shader::with_source(Lifted::default(), per_pixel("", "return color * vec4(2, 2, 2, 1) + lift.by;"));
        let cases: [(Box<dyn uniformly::ChainPass>, u64); 5] = [
            (Box::new(edited), 3),
            (Box::new(lifted), 3),
            (Box::new(with_gain(2.0, per_pixel("", &format!("if (gain < 0.0) discard; {double}")))), 3),
            // One that reads its input itself can still be the first of a draw.
            (Box::new(with_gain(2.0, per_pixel("", &format!("color = texture(source, uv); {double}")))), 2),
            // Renaming this overload renames the call of the library's function too, so the joined GLSL does not link.
            (Box::new(with_gain(2.0, per_pixel("vec4 finite(vec3 rgb) { return finite(vec4(rgb, 1)); }", double))), 3),
        ];
        for (filter, expected_draws) in cases {
            let mut chain = without_skipping();
            chain.push(exposure(1.0));
            chain.push_boxed(filter);
            chain.push(exposure(-3.0));
            rig.assert_shows(gpu, &mut chain, |rgb| rgb * 0.5);
            assert_eq!(rig.draws(gpu, &mut chain), expected_draws);
        }
    });
}

#[test]
fn joining_stops_at_the_limits_of_the_device() {
    on_each_api(|gpu| {
        let rig = Rig::new(gpu);
        let limits = gpu.limits().stage(Stage::Fragment);
        // Two of these filters fit one draw, and three do not.
        let count = (limits.samplers - 1) / 2;
        let mut with_maps = Values::new().with("source", Sampler2D::default());
        let mut sum = String::new();
        for index in 0..count {
            with_maps.set(&format!("map{index}"), rig.input.sampler());
            sum += &format!(" + texelFetch(map{index}, ivec2(0), 0).a");
        }
        let maps = per_pixel("", &format!("return color + vec4(vec3(0.0{sum}) / {count}.0, 0.0);"));
        let table = per_pixel("", "return color + table[int(color.a)];");
        let table = Source::from(table).define("table_LENGTH", limits.components / 10);
        let with_table =
            Values::new().with("source", Sampler2D::default()).with("table", vec![vec4(1.0, 1.0, 1.0, 0.0); 2]);
        for filter in [Shader::with_source(with_maps, maps), Shader::with_source(with_table, table)] {
            let mut chain = without_skipping();
            for _ in 0..4 {
                chain.push(filter.clone());
            }
            rig.assert_shows(gpu, &mut chain, |rgb| rgb + 4.0);
            assert_eq!(rig.draws(gpu, &mut chain), 2);
        }
    });
}

#[test]
fn an_error_names_the_pass_and_the_users_line() {
    on_each_api(|gpu| {
        let rig = Rig::new(gpu);
        let mut chain = without_skipping();
        chain.push(exposure(1.0));
        let glsl = per_pixel("float twice(float x) { return x * oops; }", "return color * gain;");
        let broken = chain.push(with_gain(1.0, Source::new().stage(Stage::Fragment, "mine.frag", glsl)));
        let blend = chain.push(Shader::new(Blend { opacity: 0.0, ..Blend::default() }));
        let last = chain.push(exposure(99.0));
        assert_says(rig.try_draw(gpu, &mut chain).unwrap_err(), &["`mine.frag` (pass 2)", "mine.frag:3", "oops"]);
        chain.remove(broken);
        assert_says(rig.try_draw(gpu, &mut chain).unwrap_err(), &["`Blend` (pass 2)", "`layer`", "is unset"]);
        chain[blend.id()].bypass = true;
        assert_says(rig.try_draw(gpu, &mut chain).unwrap_err(), &["`Exposure` (pass 3)", "`stops`", "range"]);
        chain[last].stops = 1.0;
        rig.assert_shows(gpu, &mut chain, |rgb| rgb * 4.0);
        assert_eq!(rig.draws(gpu, &mut chain), 1);
    });
}

#[test]
fn a_filter_that_has_only_drawn_joined_outlives_an_edit_that_fails() {
    on(Gl::headless, |gl| {
        let rig = Rig::new(gl);
        let mut chain = without_skipping();
        let edited = chain.push(exposure(1.0));
        chain.push(exposure(1.0));
        let original = chain[edited].source().clone();
        assert_eq!(rig.draws(gl, &mut chain), 1);

        chain[edited].replace_source(per_pixel("", "return color * vec4(3, 3, 3, stops);"));
        rig.assert_shows(gl, &mut chain, |rgb| rgb * 6.0);
        chain[edited].replace_source(original);
        assert_eq!(rig.draws(gl, &mut chain), 1);

        chain[edited].replace_source("oops");
        assert_says(rig.try_draw(gl, &mut chain).unwrap_err(), &["(pass 1)", "does not compile"]);
        rig.assert_shows(gl, &mut chain, |rgb| rgb * 4.0);
        assert_eq!(rig.draws(gl, &mut chain), 1);
    });
}

#[test]
fn a_drag_inside_a_group_keeps_its_input_and_runs_only_the_group() {
    on(Gl::headless, |gl| {
        let rig = Rig::new(gl);
        let mut chain = Chain::new();
        chain.set_memory_limit(RESULT);
        chain.push(step(1.0));
        chain.push(step(1.0));
        chain.push(exposure(1.0));
        let dragged = chain.push(exposure(0.0));
        chain.push(step(1.0));
        for frame in 0..5 {
            chain[dragged].stops = frame as f32;
            let count = rig.draws(gl, &mut chain);
            assert!(frame < 2 || count == 2, "{count} draws in frame {frame}");
        }
        assert_eq!(rig.draws(gl, &mut chain), 0);
    });
}

#[test]
fn a_group_filters_a_target_in_place_and_a_texture_of_its_own() {
    on_each_api(|gpu| {
        let rig = Rig::new(gpu);
        let mut chain = Chain::new();
        chain.push(Shader::new(Exposure { source: rig.input.sampler(), stops: 1.0 }));
        chain.push(tint(vec3(1.0, 0.5, 1.0)));
        chain.draw(gpu, &Sampler2D::default(), &rig.output).unwrap();
        chain.draw(gpu, &rig.output.sampler(), &rig.output).unwrap();
        let expected: Vec<_> = texels(0).into_iter().map(|texel| texel * vec4(4.0, 1.0, 4.0, 1.0)).collect();
        assert_same_picture("in place", SIZE, &rig.output.read(gpu).unwrap(), &expected, 1e-4);
    });
}

#[test]
fn a_filter_reads_the_infinity_or_nan_of_the_one_before_as_it_would_from_a_texture() {
    on_each_api(|gpu| {
        let rig = Rig::new(gpu);
        let mut chain = Chain::new();
        let overflows = per_pixel("", "return vec4(gain, -gain, uintBitsToFloat(floatBitsToUint(gain) + 1u), 1.0);");
        chain.push(with_gain(f32::INFINITY, overflows));
        chain.push(with_gain(0.5, per_pixel("", "return color * gain + 1.0;")));
        assert_eq!(rig.draws(gpu, &mut chain), 1);
        assert_eq!(rig.output.read(gpu).unwrap()[0], Vec4::new(32753.0, -32751.0, 1.0, 1.5));
    });
}

#[test]
fn a_preset_keeps_its_filters_joined_and_one_with_an_edited_main_still_draws() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/chain/version_1/edited_exposure.json");
    let catalog = Catalog::shipped();
    on_each_api(|gpu| {
        let rig = Rig::new(gpu);
        let mut chain = Chain::open_preset(path, &catalog).unwrap();
        chain.push(exposure(1.0));
        chain.push(with_gain(0.5, per_pixel("", "return vec4(color.rgb * gain, color.a);")));
        let mut chain = Chain::from_json(&chain.to_json(&catalog).unwrap(), &catalog).unwrap();
        assert_eq!(rig.draws(gpu, &mut chain), 2);
        rig.assert_shows(gpu, &mut chain, |rgb| vec3(rgb.z, rgb.y, rgb.x) * 2.0);
    });
}
