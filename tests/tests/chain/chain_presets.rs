//! The preset of a chain.

use std::{fs, path::Path};

use uniformly::{
    Catalog, Chain, ChainPass, Shader, Taa, TaaQuality, Values,
    glam::{Vec3Swizzles, Vec4},
    preset::MAX_PASSES,
};
use uniformly_tests::*;

use crate::rig::*;

const FOLDER: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/chain/version_1");
const CHAIN: &str = include_str!("version_1/chain.json");
const CHAIN_OF_VERSION_2: &str = include_str!("version_2/chain.json");

#[test]
fn a_chain_of_version_1_opens_and_draws() {
    on_each_api(|gpu| {
        let mut chain = Chain::open_preset(Path::new(FOLDER).join("chain.json"), &catalog()).unwrap();
        assert_eq!(chain[chain.find::<Taa>().unwrap()].quality, TaaQuality::Highest);
        Rig::new(gpu).assert_shows(gpu, &mut chain, |x| (x.zyx() * 0.25 + 0.25) + x * 2.0 * 0.5);
    });
}

/// Renaming a shipped filter or one of its fields would break the presets that users have saved.
#[test]
fn the_shipped_filters_of_version_1_open() {
    let chain = Chain::open_preset(Path::new(FOLDER).join("shipped.json"), &Catalog::shipped()).unwrap();
    assert_eq!(chain.len(), 21);
}

#[test]
fn a_chain_is_saved_as_it_was_opened_and_its_folder_can_move() {
    let root = tempfile::tempdir().unwrap();
    let [here, there] = ["here", "there"].map(|name| root.path().join(name));
    fs::create_dir(&here).unwrap();
    fs::write(here.join("gain.txt"), "1").unwrap();
    fs::write(here.join("old.json"), CHAIN).unwrap();
    let chain = Chain::open_preset(here.join("old.json"), &catalog()).unwrap();
    chain.save_preset(here.join("new.json"), &catalog()).unwrap();
    assert_eq!(fs::read_to_string(here.join("new.json")).unwrap(), CHAIN_OF_VERSION_2.replace('\r', ""));
    let reopened = Chain::open_preset(here.join("new.json"), &catalog()).unwrap();
    assert_eq!(reopened.to_json(&catalog()).unwrap(), chain.to_json(&catalog()).unwrap());

    let file_of = |chain: Chain| {
        let inner = &chain[chain.find::<Chain>().unwrap()];
        inner[inner.find::<Shrink>().unwrap()].file().unwrap().canonicalize().unwrap()
    };
    let from_text = Chain::from_json(&chain.to_json(&catalog()).unwrap(), &catalog()).unwrap();
    assert_eq!(file_of(from_text), here.join("gain.txt").canonicalize().unwrap());
    fs::rename(&here, &there).unwrap();
    let moved = Chain::open_preset(there.join("new.json"), &catalog()).unwrap();
    assert_eq!(file_of(moved), there.join("gain.txt").canonicalize().unwrap());
}

#[test]
fn every_shipped_filter_and_edited_glsl_come_back() {
    let catalog = catalog().with("test.step", || {
        let mut shader = step(1.0);
        shader.define("USUAL", 1);
        shader
    });
    let mut chain = Chain::new();
    for name in catalog.names() {
        chain.push_boxed(catalog.make(name).unwrap());
    }
    let edited = chain.push(step(2.0));
    chain[edited].replace_source("// \"quoted\" \\ \u{feff}\r\n\t\u{1}");
    let json = chain.to_json(&catalog).unwrap();
    let opened = Chain::from_json(&json, &catalog).unwrap();
    assert_eq!(opened.to_json(&catalog).unwrap(), json);
    assert_eq!(opened.slots().last().unwrap().pass().glsl(), Some(chain[edited].source()));
    assert_eq!(json.matches("\"glsl\"").count(), 1, "GLSL that was not edited is not stored");
}

#[test]
fn an_error_in_a_chain_names_its_line() {
    let cases: [(&str, &str, &[&str]); 15] = [
        ("\"taa\"", "\"tea\"", &[":17:", "`tea` is not a filter", "`taa`"]),
        ("\"mix\": 0.5", "\"mix\": 2", &[":8:", "`mix` holds 2"]),
        ("\"mix\": 0.5", "\"mixx\": 0.5", &[":8:", "`mixx` is not a key", "`mix`"]),
        ("\"bypass\": true", "\"bypass\": 1", &[":19:", "`bypass` must be true or false"]),
        ("\"bypass\": true", "\"id\": \"pass1\"", &[":19:", "\"pass1\" is taken"]),
        ("\"bypass\": true", "\"file\": \"a.cube\"", &[":19:", "reads no file"]),
        ("\"bypass\": true", "\"defines\": {}", &[":19:", "`defines` is not a key"]),
        ("16.0", "0.5", &[":22:", "`max_samples` holds 0.5"]),
        ("\"gain.txt\"", "\"lost.txt\"", &[":38:", "lost.txt"]),
        ("\"second\": \"pass1\"", "\"second\": \"pass9\"", &[":59:", "\"pass9\""]),
        ("\"second\": \"pass1\"", "\"weights\": \"pass1\"", &[":59:", "`weights` is not a `sampler2D`"]),
        ("\"mix\": 0.5", "\"input\": \"pass1\"", &[":3:", "cycle", "`Café` (pass 1)"]),
        ("\"float[2]\"", "\"double[2]\"", &[":68:", "the type of `weights`"]),
        ("\"fragment\": \"shaders/", "\"fragment\": \"", &[":74:", "`sum.frag` is not among the `files`"]),
        ("\"version\": 1", "\"version\": 99", &[":2:", "`version` 99"]),
    ];
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("look.json");
    fs::write(folder.path().join("gain.txt"), "1").unwrap();
    for (good, bad, says) in cases {
        fs::write(&path, CHAIN.replace(good, bad)).unwrap();
        assert_says(Chain::open_preset(&path, &catalog()).unwrap_err(), &[says, &["look.json"]].concat());
    }
    assert_says(Chain::from_json(crate::presets::SCENE, &catalog()).unwrap_err(), &["preset of one struct"]);
}

#[test]
fn a_chain_that_would_not_open_is_not_saved() {
    let (mut chain, keys) = series(&[1.0, 9.0]);
    assert_says(chain.to_json(&Catalog::shipped()).unwrap_err(), &["`Step` (pass 1)", "not in the catalog"]);
    assert_says(chain.to_json(&catalog()).unwrap_err(), &["`Step` (pass 2)", "`gain`"]);
    chain.remove(keys[1]);
    chain.push(Shader::with_source(Values::new().with("grid", [[Vec4::ONE]]), ""));
    assert_says(chain.to_json(&catalog()).unwrap_err(), &["`grid` is an array of arrays"]);

    let deep = (0..32).fold(Chain::new(), |inner, _| {
        let mut outer = Chain::new();
        outer.push(inner);
        outer
    });
    assert_says(deep.to_json(&catalog()).unwrap_err(), &["nest at most"]);

    let mut long = Chain::new();
    for _ in 0..MAX_PASSES {
        long.push(Chain::new());
    }
    let json = long.to_json(&catalog()).unwrap();
    assert_eq!(Chain::from_json(&json, &catalog()).unwrap().len(), MAX_PASSES);
    let longer = json.replacen("[]", r#"[{"filter": "taa"}]"#, 1);
    assert_says(Chain::from_json(&longer, &catalog()).unwrap_err(), &["at most 1024 passes"]);
    long.push(Chain::new());
    assert_says(long.to_json(&catalog()).unwrap_err(), &["at most 1024 passes"]);
}
