//! A preset or a name from someone else cannot leak a file, hang, cost more than its size, or become code.

use std::{fs, path::Path};

use uniformly::{
    Catalog, Chain, Shader, Values,
    image::{Lut, Staged},
};
use uniformly_tests::*;

use crate::rig::*;

const CUBE: &str = "LUT_1D_SIZE 2\n0 0 0\n1 1 1\n";

fn preset(passes: &str) -> String {
    format!(r#"{{"version": 1, "passes": [{passes}]}}"#)
}

fn lut_pass(file: &str) -> String {
    format!(r#"{{"filter": "lut", "file": {file:?}}}"#)
}

/// A pass with GLSL of its own. `more` holds further keys, each with a comma before it.
fn glsl_pass(more: &str) -> String {
    let text = "out vec4 color; void main() { color = vec4(1.0); }";
    format!(r#"{{"filter": "glsl", "glsl": {{"fragment": "a", "files": {{"a": "{text}"}}}} {more}}}"#)
}

fn open(folder: &Path, passes: &str, catalog: &Catalog) -> uniformly::Result<Chain> {
    fs::write(folder.join("look.json"), preset(passes)).unwrap();
    Chain::open_preset(folder.join("look.json"), catalog)
}

/// A catalog of two filters, which allows neither GLSL nor outside files.
fn strict_catalog() -> Catalog {
    Catalog::empty().with("lut", Staged::<Lut>::default).with("test.step", || step(1.0))
}

#[test]
fn an_empty_catalog_allows_no_glsl() {
    let edited = r#"{"filter": "test.step", "glsl": {"fragment": "a", "files": {"a": "void main() {}"}}}"#;
    let defined = r#"{"filter": "test.step", "defines": {"SWIZZLE": "rgb; for (;;)"}}"#;
    let nested = format!(r#"{{"filter": "chain", "passes": [{}]}}"#, glsl_pass(""));
    let hidden = r#"{"filter": "test.step", "last_good": {"defines": {"SWIZZLE": "rgb; for (;;)"}}}"#;
    for passes in [&glsl_pass(""), edited, defined, hidden, &nested] {
        assert_says(Chain::from_json(&preset(passes), &strict_catalog()).unwrap_err(), &["line 1", "allow_glsl"]);
        let chain = Chain::from_json(&preset(passes), &catalog()).unwrap();
        assert_says(chain.to_json(&strict_catalog()).unwrap_err(), &["allow_glsl"]);
    }
    Chain::from_json(&preset(r#"{"filter": "test.step", "values": {"gain": 2}}"#), &strict_catalog()).unwrap();
}

#[cfg(unix)]
#[test]
fn an_empty_catalog_allows_no_file_outside_the_presets_folder() {
    let root = tempfile::tempdir().unwrap();
    let folder = root.path().join("shared");
    let outside = root.path().join("private.cube");
    fs::create_dir_all(folder.join("tables")).unwrap();
    fs::write(&outside, CUBE).unwrap();
    fs::write(folder.join("tables/own.cube"), CUBE).unwrap();
    std::os::unix::fs::symlink(&outside, folder.join("link.cube")).unwrap();

    for name in [outside.to_str().unwrap(), "../private.cube", "tables/../../private.cube", "link.cube"] {
        assert_says(open(&folder, &lut_pass(name), &strict_catalog()).unwrap_err(), &["allow_outside_files"]);
        let chain = open(&folder, &lut_pass(name), &catalog()).unwrap();
        assert_says(chain.save_preset(folder.join("again.json"), &strict_catalog()).unwrap_err(), &["outside_files"]);
    }
    // The error for a missing file is the same, and so tells nothing about the disk.
    assert_says(open(&folder, &lut_pass("../lost.cube"), &strict_catalog()).unwrap_err(), &["allow_outside_files"]);
    assert_says(Chain::from_json(&preset(&lut_pass("Cargo.toml")), &strict_catalog()).unwrap_err(), &["outside_files"]);

    let chain = open(&folder, &lut_pass("./tables/own.cube"), &strict_catalog()).unwrap();
    chain.save_preset(folder.join("again.json"), &strict_catalog()).unwrap();
}

#[cfg(unix)]
#[test]
fn a_pipe_is_not_opened_for_any_pass() {
    let folder = tempfile::tempdir().unwrap();
    assert!(std::process::Command::new("mkfifo").arg(folder.path().join("pipe")).status().unwrap().success());
    let (sender, receiver) = std::sync::mpsc::channel();
    std::thread::spawn(move || {
        for passes in [&lut_pass("pipe"), r#"{"filter": "test.shrink", "file": "pipe"}"#, &lut_pass("/dev/stdin")] {
            sender.send(open(folder.path(), passes, &catalog()).unwrap_err()).unwrap();
        }
    });
    // The standard input may be an ordinary file, which is then refused as a table.
    for words in [&["pipe", "not a file"][..], &["pipe", "not a file"], &["/dev/stdin"]] {
        assert_says(receiver.recv_timeout(std::time::Duration::from_secs(30)).unwrap(), words);
    }
}

#[test]
fn passes_that_name_one_file_share_one_table() {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("one.cube"), CUBE).unwrap();
    let passes: Vec<_> = (0..30).map(|index| lut_pass(&format!("{}one.cube", "./".repeat(index)))).collect();
    let open_chain = || open(folder.path(), &passes.join(","), &catalog()).unwrap();
    let chain = open_chain();
    let tables: Vec<_> = chain.slots().iter().map(|slot| &chain[slot.key::<Staged<Lut>>().unwrap()].table).collect();
    assert!(tables.iter().all(|table| std::ptr::eq(table.path().unwrap(), tables[0].path().unwrap())));

    on_each_gl(|gl| {
        let rig = Rig::new(gl);
        let mut chain = open_chain();
        // A first draw creates the fallback textures, so that they are not counted below.
        rig.draws(gl, &mut Chain::from_json(&preset(r#"{"filter": "lut"}"#), &catalog()).unwrap());
        let calls = recorder::record(|| _ = rig.draws(gl, &mut chain));
        assert_eq!(calls.count("glTexImage3D"), 1);
    });
}

#[test]
fn an_error_carries_a_name_escaped_and_cut() {
    let hostile = format!("\\u001b[2J\\n{}", "x".repeat(100_000));
    let assert_short_and_escaped = |message: String| {
        assert!(message.len() < 3000 && !message.contains('\u{1b}'), "{} bytes: {message:.200}", message.len());
    };
    let fail_to_open = [
        r#"{"filter": "NAME"}"#.to_owned(),
        r#"{"filter": "exposure", "NAME": 1}"#.to_owned(),
        r#"{"filter": "exposure", "NAME": 1, "NAME": 2}"#.to_owned(),
        r#"{"filter": "exposure", "values": {"NAME": 1}}"#.to_owned(),
        r#"{"filter": "tone_map", "values": {"curve": "NAME"}}"#.to_owned(),
        r#"{"filter": "exposure", "name": "NAME", "inputs": {"NAME": "input"}}"#.to_owned(),
        r#"{"filter": "exposure", "name": "NAME", "id": "NAME", "input": "NAME"}"#.to_owned(),
        r#"{"filter": "hue", "id": "NAME"}, {"filter": "hue", "id": "NAME"}"#.to_owned(),
        r#"{"filter": "exposure", "file": "NAME"}"#.to_owned(),
        r#"{"filter": "lut", "file": "NAME"}"#.to_owned(),
        glsl_pass(r#", "uniforms": {"NAME": "NAME"}"#),
        glsl_pass(r#", "uniforms": {"NAME": "float"}, "values": {"other": 1}"#),
        glsl_pass(r#", "optional": ["NAME"]"#),
    ];
    for passes in fail_to_open {
        assert_short_and_escaped(
            Chain::from_json(&preset(&passes.replace("NAME", &hostile)), &catalog()).unwrap_err().to_string(),
        );
    }
    let fail_to_draw = [
        r#"{"filter": "blend", "name": "NAME"}"#.to_owned(),
        r#"{"filter": "glsl", "glsl": {"fragment": "NAME", "files": {"NAME": "void main() {}"}}}"#.to_owned(),
        glsl_pass(r#", "uniforms": {"NAME": "float"}"#),
        glsl_pass(r#", "defines": {"NAME": "1"}"#),
    ];
    on_each_api(|gpu| {
        for passes in &fail_to_draw {
            let mut chain = Chain::from_json(&preset(&passes.replace("NAME", &hostile)), &catalog()).unwrap();
            assert_short_and_escaped(Rig::new(gpu).try_draw(gpu, &mut chain).unwrap_err().to_string());
        }
    });
}

#[test]
fn only_the_first_few_misspelt_names_are_explained() {
    let declarations: String = (0..1000).map(|index| format!("uniform float value{index};")).collect();
    let values = (0..1000).fold(Values::new(), |values, index| values.with(&format!("valeu{index}"), 0.0));
    on_each_api(|gpu| {
        let message = draw_error(gpu, &mut shader(values.clone(), &declarations, "vec4(1.0)"));
        assert_says(&message, &["`valeu0`", "did you mean `value0`", "further fields were not checked"]);
        assert!(message.lines().count() < 40);
    });
}

#[test]
fn a_huge_uniform_in_a_preset_never_reaches_the_driver() {
    let text = "#include <uniforms>\\nout vec4 color; void main() { color = vec4(1.0); }";
    on_each_api(|gpu| {
        let rig = Rig::new(gpu);
        for ty in ["float", "sampler2D"] {
            let glsl = format!(r#""glsl": {{"fragment": "a", "files": {{"a": "{text}"}}}}"#);
            let pass = format!(r#"{{"filter": "glsl", {glsl}, "uniforms": {{"a": "{ty}[2000000000]"}}}}"#);
            let calls = recorder::record(|| {
                let drawn =
                    Chain::from_json(&preset(&pass), &catalog()).and_then(|mut chain| rig.try_draw(gpu, &mut chain));
                assert_says(drawn.unwrap_err(), &["2000000000", "allows"]);
            });
            assert_eq!(calls.count("glCompileShader"), 0);
        }
    });
}

#[test]
fn chains_nest_up_to_a_limit() {
    let nest = |levels: usize| {
        (1..levels).fold(series(&[2.0]).0, |inner, _| {
            let mut outer = Chain::new();
            outer.push(inner);
            outer
        })
    };
    on_each_api(|gpu| {
        let rig = Rig::new(gpu);
        rig.assert_shows(gpu, &mut nest(64), |x| x * 2.0);
        assert_says(rig.try_draw(gpu, &mut nest(65)).unwrap_err(), &["at most 64 chains"]);
    });
}

#[test]
fn a_pass_may_have_thousands_of_inputs_up_to_a_limit() {
    let with_inputs = |count: usize| {
        let list =
            |each: &str| (0..count).map(|index| each.replace('#', &index.to_string())).collect::<Vec<_>>().join(",");
        let [uniforms, optional, inputs] = [r#""m#": "sampler2D""#, r#""m#""#, r#""m#": "previous""#].map(list);
        let pass =
            glsl_pass(&format!(r#", "uniforms": {{{uniforms}}}, "optional": [{optional}], "inputs": {{{inputs}}}"#));
        Chain::from_json(&preset(&format!(r#"{{"filter": "exposure"}}, {pass}"#)), &catalog())
    };
    assert_says(with_inputs(10_001).unwrap_err(), &["`uniforms` may have at most 10000"]);
    on_each_api(|gpu| {
        let rig = Rig::new(gpu);
        let mut chain = with_inputs(4000).unwrap();
        assert_eq!(chain.connections(chain.find::<Shader<Values>>().unwrap()).count(), 4000);
        rig.input.set_meaning(uniformly::Meaning::Encoded);
        assert_eq!(rig.draws(gpu, &mut chain), 3, "all inputs share one converted copy");
    });
}
