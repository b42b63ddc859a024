//! A chain that is saved and opened draws the same picture, or saving says what it cannot store.

use std::fs;

use uniformly::{
    Catalog, Chain, Gpu, Input, Meaning, Sampler2D, Sampling, Shader, Uniforms, Values, Wrap,
    glam::Vec4,
    image::{Blend, Cube, Exposure, Lut, Staged},
};
use uniformly_tests::*;

use crate::rig::*;

const INVERTING_CUBE: &str = "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n";

fn drawn(gpu: &mut Gpu, rig: &Rig, chain: &mut Chain) -> Vec<Vec4> {
    rig.draws(gpu, chain);
    rig.output.read(gpu).unwrap()
}

/// The chain is saved before it is drawn, because a draw would take in the values that remotes have set.
#[track_caller]
fn assert_reopens_the_same(gpu: &mut Gpu, rig: &Rig, chain: &mut Chain, catalog: &Catalog) {
    let json = chain.to_json(catalog).unwrap();
    let mut reopened = Chain::from_json(&json, catalog).unwrap();
    assert_eq!(drawn(gpu, rig, &mut reopened), drawn(gpu, rig, chain), "{json}");
    assert_eq!(reopened.to_json(catalog).unwrap(), json);
}

#[test]
fn the_sampling_of_a_field_is_stored() {
    #[derive(Uniforms, Default)]
    struct Shifted {
        source: Sampler2D,
        #[uniform(flatten)]
        more: More,
    }
    #[derive(Uniforms, Default)]
    struct More {
        other: Option<Sampler2D>,
    }
    let glsl = fragment("#include <uniforms>", "texture(source, uv * 1.7) + texture(other, uv * 2.3)");
    let tiled = Sampler2D::default().with(Sampling::NEAREST.wrap(Wrap::Repeat));
    let mipmapped = Sampler2D::default().with(Sampling::TRILINEAR.wrap(Wrap::Mirror));
    let catalog_glsl = glsl.clone();
    let catalog =
        Catalog::shipped().with("test.shifted", move || Shader::with_source(Shifted::default(), &catalog_glsl));
    on_each_api(|gpu| {
        let mut chain = Chain::new();
        let values = Values::new().with("source", tiled.clone()).with("other", None::<Sampler2D>);
        chain.push(Shader::with_source(values, &glsl));
        let more = More { other: Some(mipmapped.clone()) };
        let derived = chain.push(Shader::with_source(Shifted { source: tiled.clone(), more }, &glsl));
        chain.connect_field(Input::Chain, derived, "more.other").unwrap();
        let rig = Rig::new(gpu);
        assert_reopens_the_same(gpu, &rig, &mut chain, &catalog);
    });
}

#[test]
fn the_chosen_output_is_stored() {
    on_each_api(|gpu| {
        let (mut inner, keys) = series(&[0.5, 3.0]);
        inner.set_output(Some(keys[0].id()));
        let mut chain = Chain::new();
        let nested = chain.push(inner);
        chain.push(step(4.0));
        chain.set_output(Some(nested.id()));
        let rig = Rig::new(gpu);
        assert_reopens_the_same(gpu, &rig, &mut chain, &catalog());
        rig.assert_shows(gpu, &mut chain, |x| x * 0.5);
    });
}

#[test]
fn a_value_that_a_remote_has_set_is_stored() {
    on_each_api(|gpu| {
        let rig = Rig::new(gpu);
        let (mut chain, keys) = series(&[1.0]);
        chain[keys[0]].remote().set_gain(2.0);
        assert_reopens_the_same(gpu, &rig, &mut chain, &catalog());
        chain[keys[0]].remote().set_gain(9.0);
        assert_says(chain.to_json(&catalog()).unwrap_err(), &["`gain` holds 9"]);
    });
}

#[test]
fn a_texture_that_a_pass_holds_is_an_error_where_the_picture_needs_it() {
    on_each_api(|gpu| {
        let rig = Rig::new(gpu);
        let layer = solid(gpu, [255, 0, 0, 128]);
        let mut chain = Chain::new();
        let blend = chain.push(Shader::new(Blend { source: layer.clone(), layer, ..Blend::default() }));
        assert_says(
            chain.to_json(&catalog()).unwrap_err(),
            &["`Blend` (pass 1)", "`layer`", "cannot store", "`Feed::Picture`"],
        );
        chain.connect_field(Input::Chain, blend, "layer").unwrap();
        assert_reopens_the_same(gpu, &rig, &mut chain, &catalog());

        chain.draw(gpu, &Sampler2D::default(), &rig.output).unwrap();
        assert_says(chain.to_json(&catalog()).unwrap_err(), &["`source`", "cannot store"]);
    });
}

#[test]
fn a_table_is_saved_only_if_its_file_holds_it() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("invert.cube");
    let preset = folder.path().join("look.json");
    let mut chain = Chain::new();
    chain.push(Staged::new(Lut { table: Cube::parse(&path, INVERTING_CUBE.as_bytes()).unwrap(), ..Lut::default() }));
    assert_says(chain.save_preset(&preset, &catalog()).unwrap_err(), &["`Lut` (pass 1)", "invert.cube"]);
    fs::write(&path, "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n").unwrap();
    assert_says(chain.save_preset(&preset, &catalog()).unwrap_err(), &["invert.cube", "not what the pass has read"]);
    assert!(!preset.exists());

    fs::write(&path, INVERTING_CUBE).unwrap();
    on_each_api(|gpu| {
        let rig = Rig::new(gpu);
        let mut chain = Chain::from_json(&chain.to_json(&catalog()).unwrap(), &catalog()).unwrap();
        assert_reopens_the_same(gpu, &rig, &mut chain, &catalog());
    });
}

#[test]
fn a_texture_may_be_left_out_on_request_or_come_from_the_catalog() {
    on_each_api(|gpu| {
        let layer = solid(gpu, [255, 0, 0, 128]);
        let watermark = move || Shader::new(Blend { layer: layer.clone(), ..Blend::default() });
        let rig = Rig::new(gpu);
        let mut chain = Chain::new();
        chain.push(watermark());
        let json = chain.to_json(&Catalog::shipped().leave_out_textures(true)).unwrap();
        let mut reopened = Chain::from_json(&json, &Catalog::shipped()).unwrap();
        assert_says(rig.try_draw(gpu, &mut reopened).unwrap_err(), &["`layer`", "is unset"]);
        assert_reopens_the_same(gpu, &rig, &mut chain, &Catalog::empty().with("test.watermark", watermark));
    });
}

#[test]
fn the_meaning_that_a_slot_states_is_stored() {
    on_each_api(|gpu| {
        let rig = Rig::new(gpu);
        let (mut chain, keys) = series(&[1.0]);
        chain.push(Shader::new(Exposure { stops: 1.0, ..Exposure::default() }));
        let as_numbers = drawn(gpu, &rig, &mut chain);
        chain[keys[0].id()].meaning = Some(Meaning::Encoded);
        assert_reopens_the_same(gpu, &rig, &mut chain, &catalog());
        assert_ne!(drawn(gpu, &rig, &mut chain), as_numbers);
    });
}

#[test]
fn a_lut_with_no_table_is_saved_without_a_file_and_changes_nothing() {
    let mut chain = Chain::new();
    chain.push(Staged::<Lut>::default());
    let json = chain.to_json(&catalog()).unwrap();
    assert!(!json.contains("\"file\""), "{json}");
    on_each_api(|gpu| Rig::new(gpu).assert_shows(gpu, &mut Chain::from_json(&json, &catalog()).unwrap(), |x| x));
}
