//! What a chain draws.

use uniformly::{
    Chain, Format, Gl, Gpu, Input, Sampler2D, Sampling, Shader, Source, Stage, Target, Values,
    glam::{UVec2, Vec3, Vec4, uvec2, vec4},
};
use uniformly_tests::*;

use crate::rig::*;

#[test]
fn passes_run_in_series_with_bypass_and_mix_and_can_be_rearranged() {
    on_each_api(|gpu| {
        let rig = Rig::new(gpu);
        let (mut chain, keys) = series(&[2.0, 0.5]);
        let first = keys[0];
        let second = keys[1];
        chain[first].lift.set_by(0.25);
        rig.assert_shows(gpu, &mut chain, |x| (x * 2.0 + 0.25) * 0.5);
        assert_eq!(chain[second].source, Sampler2D::default(), "the field holds the input only during the run");

        chain[first.id()].mix = 0.25;
        rig.assert_shows(gpu, &mut chain, |x| x.lerp(x * 2.0 + 0.25, 0.25) * 0.5);
        chain[first.id()].mix = 1.0;
        chain[second.id()].bypass = true;
        rig.assert_shows(gpu, &mut chain, |x| x * 2.0 + 0.25);
        chain[second.id()].bypass = false;
        chain.move_to(second, 0).unwrap();
        rig.assert_shows(gpu, &mut chain, |x| x + 0.25);
        chain.insert(1, step(3.0));
        rig.assert_shows(gpu, &mut chain, |x| x * 3.0 + 0.25);

        let removed = chain.remove(first).unwrap();
        assert_eq!(removed.downcast_ref::<Shader<Step>>().unwrap().gain, 2.0);
        assert!(chain.get(first).is_none() && chain.remove(first).is_none());
        assert_says(chain.move_to(first, 0).unwrap_err(), &["not in this chain"]);
        rig.assert_shows(gpu, &mut chain, |x| x * 1.5);
        for slot in chain.slots_mut() {
            slot.pass_mut().values_mut().set_by_name("gain", 2.into()).unwrap();
        }
        rig.assert_shows(gpu, &mut chain, |x| x * 4.0);
        rig.assert_shows(gpu, &mut Chain::new(), |x| x);
    });
}

#[test]
fn any_result_can_be_the_output_and_what_follows_it_is_not_run() {
    on_each_api(|gpu| {
        let rig = Rig::new(gpu);
        let (mut chain, keys) = series(&[2.0, 0.25, 4.0]);
        chain.set_output(Some(keys[1].id()));
        rig.assert_shows(gpu, &mut chain, |x| x * 0.5);
        assert_eq!(chain.stats().passes_run, 2);
        chain.move_to(keys[1], 0).unwrap();
        rig.assert_shows(gpu, &mut chain, |x| x * 0.25);
        chain[keys[1].id()].bypass = true;
        rig.assert_shows(gpu, &mut chain, |x| x);
        chain.remove(keys[1]);
        rig.assert_shows(gpu, &mut chain, |x| x * 8.0);

        let mut outer = Chain::new();
        let inner = outer.push(chain);
        for (output, gain) in [(None, 8.0), (Some(keys[0].id()), 2.0), (None, 8.0)] {
            outer[inner].set_output(output);
            rig.assert_shows(gpu, &mut outer, |x| x * gain);
        }
    });
}

#[test]
fn a_graph_has_several_inputs_and_nested_chains() {
    on_each_api(|gpu| {
        let rig = Rig::new(gpu);
        let (mut chain, keys) = series(&[2.0, 4.0]);
        let (inner, inner_keys) = series(&[0.5, 0.25]);
        let nested = chain.push(inner);
        let sum = chain.push(step(1.0));
        chain.connect(Input::Chain, nested).unwrap();
        chain.connect_field(keys[0], sum, "other").unwrap();
        rig.assert_shows(gpu, &mut chain, |x| x * 0.125 + x * 2.0);
        assert_eq!(chain.stats().passes_run, 4, "nothing reads the second pass");

        chain[nested][inner_keys[1]].gain = 1.0;
        rig.assert_shows(gpu, &mut chain, |x| x * 0.5 + x * 2.0);
        assert_eq!(chain.stats().passes_run, 2);
        // The readers of a removed pass now read what that pass read.
        chain.remove(keys[0]);
        chain.remove(nested);
        assert_eq!(chain.connections(sum).collect::<Vec<_>>(), [(None, Input::Chain), (Some("other"), Input::Chain)]);
        rig.assert_shows(gpu, &mut chain, |x| x * 2.0);
        chain.disconnect_field(sum, "other");
        rig.assert_shows(gpu, &mut chain, |x| x);
    });
}

#[test]
fn a_cycle_is_an_error_that_names_its_passes_and_changes_nothing() {
    let (mut chain, keys) = series(&[1.0; 4]);
    for (slot, name) in chain.slots_mut().zip(["a", "b", "c", "d"]) {
        slot.name = name.into();
    }
    let error = chain.connect_field(keys[2], keys[0], "other").unwrap_err().to_string();
    assert_says(
        &error,
        &["cycle: `c` (pass 3) reads `b` (pass 2), which reads `a` (pass 1), which reads `c` (pass 3)"],
    );
    assert!(!error.contains("`d`") && chain.connections(keys[0]).count() == 1);
    assert_says(chain.connect(keys[1], keys[1]).unwrap_err(), &["`b` (pass 2) reads `b` (pass 2)"]);

    chain.connect(keys[0], keys[1]).unwrap();
    assert_says(chain.move_to(keys[0], 1).unwrap_err(), &["cycle", "`a`", "`b`"]);
    assert_eq!(chain.position(keys[0]), Some(0));
    assert_eq!(chain.connections(keys[1]).next(), Some((None, keys[0].into())));
    assert_says(chain.connect_field(keys[0], keys[3], "gain").unwrap_err(), &["`d`", "`gain` is not a `sampler2D`"]);
    assert_says(chain.connect_field(keys[0], keys[3], "mask").unwrap_err(), &["`d`", "`mask` is not a field"]);
}

#[test]
fn a_very_long_chain_does_not_recurse() {
    let mut chain = Chain::new();
    let first = chain.push(Chain::new());
    for _ in 0..50_000 {
        chain.push(Chain::new());
    }
    chain.remove(first);
    assert_eq!(chain.size_for(SIZE), SIZE);
}

#[test]
fn an_error_names_its_pass_and_leaves_the_output_and_the_chain_usable() {
    on_each_api(|gpu| {
        let rig = Rig::new(gpu);
        let (inner, keys) = series(&[1.0, 2.0, 1.0]);
        let mut chain = Chain::new();
        let nested = chain.push(inner);
        rig.assert_shows(gpu, &mut chain, |x| x * 2.0);
        let good = rig.output.read(gpu).unwrap();
        chain[nested][keys[1]].gain = 5.0;
        for _ in 0..2 {
            assert_says(rig.try_draw(gpu, &mut chain).unwrap_err(), &["`Chain` (pass 1)", "`Step` (pass 2)", "`gain`"]);
        }
        chain[nested][keys[1]].gain = 3.0;
        chain[nested.id()].mix = f32::NAN;
        assert_says(rig.try_draw(gpu, &mut chain).unwrap_err(), &["pass 1", "`mix` holds NaN"]);
        assert_eq!(rig.output.read(gpu).unwrap(), good);
        chain[nested.id()].mix = 1.0;
        rig.assert_shows(gpu, &mut chain, |x| x * 3.0);

        let unset = Sampler2D::default();
        assert_says(chain.draw(gpu, &unset, &rig.output).unwrap_err(), &["`source`", "unset"]);
        assert_says(Chain::new().draw(gpu, &unset, &rig.output).unwrap_err(), &["input is unset"]);
    });
}

#[test]
fn sizes_follow_the_passes_and_the_result_fits_any_output() {
    on_each_api(|gpu| {
        let rig = Rig::new(gpu);
        let (mut chain, keys) = series(&[2.0]);
        let whole = Target::new(gpu, SIZE + uvec2(2, 0), Format::Rgba32F).unwrap();
        let part = whole.region(uvec2(2, 0), SIZE);
        chain.draw(gpu, &rig.input.sampler(), &part).unwrap();
        let doubled: Vec<_> = texels(0).iter().map(|texel| (*texel * 2.0).with_w(1.0)).collect();
        assert_eq!((part.read(gpu).unwrap(), whole.read(gpu).unwrap()[1]), (doubled.clone(), Vec4::ZERO));

        let half = Target::new(gpu, SIZE / 2, Format::Rgba32F).unwrap();
        chain.draw(gpu, &rig.input.sampler(), &half).unwrap();
        assert_eq!(half.read(gpu).unwrap()[0], [0, 1, 8, 9].map(|index| doubled[index]).iter().sum::<Vec4>() / 4.0);

        let small = chain.insert(0, shrink(3));
        assert_eq!(chain.size_for(SIZE), uvec2(5, 1));
        let output = Target::new(gpu, uvec2(5, 1), Format::Rgba32F).unwrap();
        chain[keys[0]].gain = 0.0;
        chain.connect_field(Input::Chain, keys[0], "other").unwrap();
        // At this size every pixel lies between the input's texels, and the field says how to read them.
        for sampling in [Sampling::LINEAR, Sampling::NEAREST] {
            chain[keys[0]].other = Sampler2D::default().with(sampling);
            chain.draw(gpu, &rig.input.sampler(), &output).unwrap();
            let are_texels = output.read(gpu).unwrap().iter().all(|pixel| texels(0).contains(&pixel.with_w(1.0)));
            assert_eq!(are_texels, sampling == Sampling::NEAREST);
        }

        let before = gpu.stats();
        let nothing = Target::new(gpu, UVec2::ZERO, Format::Rgba8).unwrap();
        chain.draw(gpu, &rig.input.sampler(), &nothing).unwrap();
        chain.draw(gpu, &nothing.sampler(), &output).unwrap();
        chain[small].settings.by = 4;
        chain.draw(gpu, &rig.input.sampler(), &output).unwrap();
        assert_eq!(((gpu.stats() - before).draws, chain.size_for(SIZE)), (0, UVec2::ZERO));
    });
}

#[test]
fn glsl_known_at_run_time_can_generate_and_discard_and_is_mixed_by_alpha() {
    on_each_api(|gpu| {
        let glsl =
            "uniform vec4 paint; out vec4 color; void main() { if (gl_FragCoord.x < 1.0) discard; color = paint; }";
        let rig = Rig::new(gpu);
        let (mut chain, _) = series(&[1.0, 1.0]);
        let paint = chain.push(Shader::with_source(Values::new().with("paint", vec4(0.0, 1.0, 0.0, 0.0)), glsl));
        chain.push(step(1.0));
        chain.set_skipping(false);
        let first_two = |gpu: &mut Gpu| <[Vec4; 2]>::try_from(&rig.output.read(gpu).unwrap()[..2]).unwrap();
        rig.draws(gpu, &mut chain);
        assert_eq!(first_two(gpu), [Vec4::ZERO, Vec4::Y], "nothing shows through from the pool");

        chain[paint.id()].mix = 0.5;
        rig.draws(gpu, &mut chain);
        assert_eq!(first_two(gpu)[1], texels(0)[1].with_w(0.5), "transparent green gives no green");

        chain.move_to(paint, 0).unwrap();
        chain[paint.id()].mix = 1.0;
        chain[paint].set("paint", Vec4::ONE);
        chain.draw(gpu, &Sampler2D::default(), &rig.output).unwrap();
        assert_eq!(first_two(gpu), [Vec4::ZERO, Vec3::ONE.extend(1.0)]);
    });
}

#[test]
fn a_chain_outlives_the_loss_of_its_context() {
    let (mut chain, keys) = series(&[2.0, 1.0, 1.0]);
    let first_host = Gl::headless().unwrap();
    let mut gl = recorder::wrap_current_context();
    chain[keys[1].id()].mix = 0.5;
    let old = Rig::new(&mut gl);
    old.assert_shows(&mut gl, &mut chain, |x| x * 2.0);

    let host = Gl::headless().unwrap();
    drop(first_host);
    gl.reset_after_loss();
    assert_says(old.try_draw(&mut gl, &mut chain).unwrap_err(), &["lost"]);
    Rig::new(&mut gl).assert_shows(&mut gl, &mut chain, |x| x * 2.0);
    drop((gl, host));
    on(Gl::headless_es, |gl| Rig::new(gl).assert_shows(gl, &mut chain, |x| x * 2.0));
}

#[test]
fn what_a_vertex_stage_leaves_uncovered_is_transparent() {
    let vertex = "uniform float left;
        void main() { gl_Position = vec4(vec2(gl_VertexID & 1, gl_VertexID >> 1) * 8.0 + vec2(left, -1.0), 0.0, 1.0); }";
    let source = Source::from("out vec4 color; void main() { color = vec4(1.0); }");
    let source = source.stage(Stage::Vertex, "a.vert", vertex);
    on_each_api(|gpu| {
        let mut chain = Chain::new();
        let target = Target::new(gpu, uvec2(2, 1), Format::Rgba32F).unwrap();
        let pass = chain.push(Shader::with_source(Values::new(), source.clone()));
        for (left, expected) in [(-1.0, [Vec4::ONE; 2]), (0.0, [Vec4::ZERO, Vec4::ONE])] {
            chain[pass].set("left", left);
            chain.draw(gpu, &Sampler2D::default(), &target).unwrap();
            assert_eq!(target.read(gpu).unwrap(), expected);
        }
    });
}
