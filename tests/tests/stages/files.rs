//! Every stage is reloaded from its file, and stored in a preset.

use std::{fs, sync::mpsc::channel, time::Duration};

use uniformly::{
    Catalog, Chain, Format, Reload, Sampler2D, Shader,
    Stage::{Fragment, Geometry, TessControl, TessEvaluation, Vertex},
    Target, Values,
    glam::{UVec2, Vec4},
};
use uniformly_tests::*;

use crate::rig::*;

fn geometry_of_level(level: &str) -> String {
    passing_on("flat out float level;", &format!("level = {level};"))
}

fn outer_stages() -> uniformly::Source {
    source(&[(Vertex, &covering("", "")), (Fragment, &painting("flat in float level;", "vec4(level)"))])
}

#[test]
fn a_geometry_stage_is_reloaded_when_its_file_is_saved() {
    on_each_api(|gpu| {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("level.geom");
        fs::write(&path, geometry_of_level("1.0")).unwrap();
        let mut shader = Shader::with_source(Values::new(), outer_stages().open(Geometry, &path).unwrap());
        let (sender, reports) = channel();
        shader.watch(move |report| _ = sender.send(report)).unwrap();
        assert_eq!(pixel(gpu, &mut shader), Vec4::ONE);

        fs::write(path.with_extension("new"), geometry_of_level("2.0")).unwrap();
        fs::rename(path.with_extension("new"), &path).unwrap();
        while !matches!(reports.recv_timeout(Duration::from_secs(30)).unwrap(), Reload::Linked) {
            pixel(gpu, &mut shader);
        }
        assert_eq!(pixel(gpu, &mut shader), Vec4::splat(2.0));
    });
}

#[test]
fn a_preset_keeps_every_stage() {
    let catalog = Catalog::empty().allow_glsl(true);
    let reopened = |source| {
        let mut chain = Chain::new();
        chain.push(Shader::with_source(Values::new(), source));
        let json = chain.to_json(&catalog).unwrap();
        let reopened = Chain::from_json(&json, &catalog).unwrap();
        assert_eq!(reopened.to_json(&catalog).unwrap(), json);
        (json, reopened)
    };
    let tessellated = outer_stages().stage(TessControl, "a.tesc", "").stage(TessEvaluation, "a.tese", "");
    assert_says(reopened(tessellated).0, &[r#""tess_control": "a.tesc""#, r#""tess_evaluation": "a.tese""#]);
    on_each_api(|gpu| {
        let (_, mut chain) = reopened(outer_stages().stage(Geometry, "a.geom", geometry_of_level("1.0")));
        let target = Target::new(gpu, UVec2::ONE, Format::Rgba32F).unwrap();
        chain.draw(gpu, &Sampler2D::default(), &target).unwrap();
        assert_eq!(target.read(gpu).unwrap(), [Vec4::ONE]);
    });
}
