//! Chains and values inside a host's own file, through serde.

use std::fs;

use serde::{
    Deserialize, Serialize,
    de::{DeserializeOwned, DeserializeSeed, value::SeqDeserializer},
};
use serde_json::json;
use uniformly::{
    Catalog, Chain, Gpu, Input, Preset, Reflect, Sampler2D, Sampling, Setting, Shader, Uniform, Uniforms, Values, Wrap,
    glam::{Vec4, vec2, vec4},
    image::{Blend, Exposure},
    preset::{ChainCodec, MAX_BYTES, MAX_DEPTH, fields},
    reflect::Declaration,
};
use uniformly_tests::*;

use crate::rig::*;

/// Writes a value and reads it back in each kind of format: text that keeps the order of keys, a tree and a text that
/// sort them, and a binary format that records no types.
fn copies<T: Serialize + DeserializeOwned>(value: &T) -> [T; 4] {
    [
        serde_json::from_str(&serde_json::to_string(value).unwrap()).unwrap(),
        serde_json::from_value(serde_json::to_value(value).unwrap()).unwrap(),
        toml::from_str(&toml::to_string(value).unwrap()).unwrap(),
        postcard::from_bytes(&postcard::to_allocvec(value).unwrap()).unwrap(),
    ]
}

fn drawn(gpu: &mut Gpu, rig: &Rig, chain: &mut Chain) -> Vec<Vec4> {
    rig.draws(gpu, chain);
    rig.output.read(gpu).unwrap()
}

#[derive(Serialize, Deserialize, Debug)]
struct Project {
    title: String,
    look: Chain,
}

fn project(look: Chain) -> Project {
    Project { title: "Évening".into(), look }
}

fn read_project(passes: serde_json::Value) -> serde_json::Result<Project> {
    serde_json::from_value(json!({ "title": "", "look": { "version": 1, "passes": passes } }))
}

#[test]
fn a_chain_in_a_hosts_struct_draws_the_same() {
    let mut inner = Chain::new();
    inner.push(Shader::new(Exposure { stops: 0.7, ..Exposure::default() }));
    let mut look = Chain::new();
    look.push(inner);
    let blend = look.push(Shader::new(Blend::default()));
    look.connect_field(Input::Chain, blend, "layer").unwrap();
    look[blend.id()].mix = 0.3;
    let saved = project(look);

    let as_preset: serde_json::Value = serde_json::from_str(&saved.look.to_json(&Catalog::shipped()).unwrap()).unwrap();
    assert_eq!(serde_json::to_value(&saved).unwrap()["look"], as_preset, "it is the format of preset files");
    on_each_api(|gpu| {
        let rig = Rig::new(gpu);
        for mut copy in copies(&saved) {
            assert_eq!(copy.title, saved.title);
            rig.assert_shows(gpu, &mut copy.look, |x| x * (0.7 * 0.7f32.exp2() + 0.3));
        }
    });
}

#[test]
fn every_shipped_filter_fits_a_plain_field() {
    let catalog = Catalog::shipped();
    let mut look = Chain::new();
    for name in catalog.names() {
        look.push_boxed(catalog.make(name).unwrap());
    }
    let json = look.to_json(&catalog).unwrap();
    for copy in copies(&project(look)) {
        assert_eq!(copy.look.to_json(&catalog).unwrap(), json);
    }
}

#[test]
fn a_plain_field_neither_reads_nor_writes_glsl_files_or_other_filters() {
    let folder = tempfile::tempdir().unwrap();
    let table = folder.path().join("table.cube");
    fs::write(&table, "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n").unwrap();
    let cases = [
        (json!({ "filter": "glsl", "glsl": { "fragment": "a", "files": { "a": "" } } }), "allow_glsl"),
        (json!({ "filter": "exposure", "defines": { "A": "1" } }), "allow_glsl"),
        (json!({ "filter": "lut", "file": table }), "allow_outside_files"),
        (json!({ "filter": "test.step" }), "catalog"),
    ];
    for (pass, cause) in cases {
        assert_says(read_project(json!([pass])).unwrap_err(), &[cause, "passes[0]", "ChainCodec"]);
        let chain = ChainCodec::new(&catalog()).deserialize(json!({ "version": 1, "passes": [pass] })).unwrap();
        assert_says(serde_json::to_string(&project(chain)).unwrap_err(), &[cause, "pass 1", "ChainCodec"]);
    }
}

#[test]
fn a_codec_stores_what_its_catalog_allows_and_keeps_the_order_of_uniforms() {
    #[derive(Serialize, Deserialize)]
    struct Trusted {
        #[serde(serialize_with = "write", deserialize_with = "read")]
        look: Chain,
    }
    fn write<S: serde::Serializer>(chain: &Chain, serializer: S) -> Result<S::Ok, S::Error> {
        ChainCodec::new(&catalog()).serializable(chain).serialize(serializer)
    }
    fn read<'de, D: serde::Deserializer<'de>>(deserializer: D) -> Result<Chain, D::Error> {
        ChainCodec::new(&catalog()).deserialize(deserializer)
    }

    on_each_api(|gpu| {
        // The first sampler gets the chain's input, and sorting the names would make that `mask`.
        let tiled = Sampler2D::default().with(Sampling::NEAREST.wrap(Wrap::Repeat));
        let values = Values::new().with("photo", tiled).with_optional("mask", Sampler2D::default()).with("gain", 0.5);
        let (mut look, _) = series(&[2.0]);
        look.push(shader(values, "#include <uniforms>", "texture(photo, uv * 1.7) * gain - texture(mask, uv)"));
        let mut saved = Trusted { look };
        let rig = Rig::new(gpu);
        let expected = drawn(gpu, &rig, &mut saved.look);
        for mut copy in copies(&saved) {
            assert_eq!(drawn(gpu, &rig, &mut copy.look), expected);
        }
    });
}

#[test]
fn files_beside_the_hosts_file_move_with_it() {
    let root = tempfile::tempdir().unwrap();
    let [here, there] = ["here", "there"].map(|name| root.path().join(name));
    fs::create_dir(&here).unwrap();
    fs::write(here.join("invert.cube"), "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n").unwrap();
    fs::write(root.path().join("private.cube"), "LUT_1D_SIZE 2\n1 1 1\n0 0 0\n").unwrap();
    let strict = Catalog::shipped().allow_outside_files(false);
    let preset = |file: &str| json!({ "version": 1, "passes": [{ "filter": "lut", "file": file, "values": { "space": "Input" } }] });

    let old_path = here.join("project.json");
    let codec = ChainCodec::new(&strict).in_file(&old_path);
    assert_says(codec.deserialize(preset("../private.cube")).unwrap_err(), &["allow_outside_files"]);
    let chain = codec.deserialize(preset("invert.cube")).unwrap();
    let stored = serde_json::to_value(codec.serializable(&chain)).unwrap();

    fs::rename(&here, &there).unwrap();
    let new_path = there.join("project.json");
    on_each_api(|gpu| {
        let mut moved = ChainCodec::new(&strict).in_file(&new_path).deserialize(&stored).unwrap();
        Rig::new(gpu).assert_shows(gpu, &mut moved, |x| 1.0 - x);
    });
}

#[test]
fn values_come_back_with_their_declarations_and_draw_the_same() {
    #[derive(Serialize, Deserialize)]
    struct Material {
        values: Values,
    }
    let mut values = Values::new().with("shift", vec2(7.038531e-26, -0.0)).with("gains", vec![0.1, f32::INFINITY]);
    values.declare("shape", Declaration::new(i32::TYPE).variants([("Square", 4), ("Round", -1)])).unwrap();
    values.declare("amount", Declaration::new(f32::TYPE).range(0.0..2.5).label("Grain")).unwrap();
    values.set("amount", 2.0);
    values.set_by_name("shape", "Round".into()).unwrap();
    let values = values.with_optional("map", Sampler2D::default().with(Sampling::TRILINEAR)).with_external("time");
    let saved = Material { values };

    on_each_api(|gpu| {
        for Material { values } in copies(&saved) {
            assert_eq!(values.describe(), saved.values.describe());
            assert_eq!(*values.external(), ["time"]);
            assert_eq!(values.get_by_name(""), saved.values.get_by_name(""));
            let declarations = "uniform vec2 shift; uniform float gains[2], amount, time; uniform int shape;";
            let mut shader = shader(values, declarations, "vec4(shift.x, gains[0], amount, shape)");
            assert_eq!(pixel(gpu, &mut shader), vec4(7.038531e-26, 0.1, 2.0, -1.0));
        }
    });

    let mut other = saved.values.clone().with("amount", 1.0);
    other.set_from_json(&serde_json::to_string(&saved.values).unwrap()).unwrap();
    assert_eq!(other.get_by_name("amount"), Ok(Setting::Float(2.0)), "it is also the preset of a struct");
    for (broken, says) in [(other.clone().with("amount", 9.0), "holds 9"), (other.with("shape", 7), "one of")] {
        assert_says(serde_json::to_string(&broken).unwrap_err(), &[says]);
    }
}

#[derive(Uniforms, Default, Debug)]
struct Fog {
    #[uniform(range = 0.0..=1.0)]
    density: f32,
    mode: Mode,
    #[uniform(optional)]
    limit: Option<f32>,
    #[uniform(optional)]
    noise: Sampler2D,
}

#[derive(Serialize, Deserialize, Debug)]
struct Level {
    #[serde(with = "fields")]
    fog: Fog,
}

#[test]
fn a_derived_struct_in_a_hosts_struct_draws_the_same() {
    let saved = Level { fog: Fog { density: 0.1, mode: Mode::Infinity, limit: Some(3.0), ..Fog::default() } };
    on_each_api(|gpu| {
        for Level { fog } in copies(&saved) {
            let mut shader = shader(fog, "#include <uniforms>", "vec4(density, mode, limit, 1.0)");
            assert_eq!(pixel(gpu, &mut shader), vec4(0.1, 7.0, 3.0, 1.0));
        }
    });

    let too_dense = json!({ "fog": { "version": 1, "values": { "density": 2 } } });
    assert_says(serde_json::from_value::<Level>(too_dense).unwrap_err(), &["`values.density`", "holds 2"]);
    let mut without_default = scene();
    fields::deserialize_into(&mut without_default, json!({ "version": 1, "values": { "taps": 5 } })).unwrap();
    assert_eq!((without_default.taps, without_default.over_all), (5, 1.0));
}

#[test]
fn a_format_without_null_refuses_a_none_and_takes_the_preset_as_a_string() {
    let level = Level { fog: Fog { density: 0.5, ..Fog::default() } };
    assert_says(toml::to_string(&level).unwrap_err(), &["has a null", "as a string"]);
    let text = toml::to_string(&json!({ "fog": level.fog.to_json().unwrap() })).unwrap();
    assert_eq!(toml::from_str::<Level>(&text).unwrap().fog.density, 0.5);
}

#[test]
fn a_setting_comes_back_unless_it_holds_a_sampler() {
    #[derive(Serialize, Deserialize)]
    struct Track {
        keys: Vec<Setting>,
    }
    let keys = vec![0.1.into(), 2.0.into(), u32::MAX.into(), true.into(), Mode::Infinity.into(), scene().sun.into()];
    let saved = Track { keys };
    for copy in copies(&saved) {
        assert_eq!(copy.keys, saved.keys);
    }
    assert_says(serde_json::to_string(&Setting::from(Sampler2D::default())).unwrap_err(), &["sampler", "fields"]);
}

#[test]
fn an_error_names_the_path_to_its_value() {
    let passes = json!([{ "filter": "hue" }, { "filter": "chain", "passes": [{ "filter": "hue", "mix": 2 }] }]);
    assert_says(read_project(passes).unwrap_err(), &["`passes[1].passes[0].mix`", "holds 2"]);
    let newer = json!({ "version": 3, "stages": [] });
    assert_says(serde_json::from_value::<Chain>(newer).unwrap_err(), &["`version` 3", "update the program"]);
}

#[test]
fn the_limits_hold_in_a_hosts_file() {
    let mut deep = json!([]);
    for _ in 0..MAX_DEPTH {
        deep = json!([deep]);
    }
    assert_says(read_project(deep).unwrap_err(), &["nest at most"]);
    assert_says(read_project(json!([{ "filter": "hue", "name": "x".repeat(MAX_BYTES) }])).unwrap_err(), &["8 MiB"]);
    assert_says(read_project(json!(vec![json!({ "filter": "hue" }); 1025])).unwrap_err(), &["1024 passes"]);

    // A format with references can describe far more values than its file has bytes.
    let endless = SeqDeserializer::<_, serde::de::value::Error>::new(std::iter::repeat(0));
    assert_says(Values::deserialize(endless).unwrap_err(), &["8 MiB"]);

    let long = Values::new().with("weights", vec![0.123_456_79; MAX_BYTES / 10]);
    assert_says(serde_json::to_string(&long).unwrap_err(), &["8 MiB"]);
}
