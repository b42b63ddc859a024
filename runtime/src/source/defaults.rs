//! Supplies what a program leaves out, wherever the APIs would otherwise differ.

use uniform_glsl::{Draft, Driver, Files, Program, Stage};

use crate::error::Result;

/// A stage of ours, for the program that `neighbour` belongs to.
///
/// It is read as a program of its own, so that the user's defines do not apply to it.
pub(super) fn built_in_stage(stage: Stage, text: String, neighbour: &Draft, driver: &Driver) -> Result<Draft> {
    let mut files = Files::default();
    let stages = [(stage, files.insert(&format!("<built-in {} stage>", stage.name()), text))];
    let program = Program { stages: &stages, files: &files, defines: &[] };
    let mut draft = uniform_glsl::draft(&program, driver, "")?.stages.remove(0);
    draft.prefix.clone_from(&neighbour.prefix);
    Ok(draft)
}

/// A fragment stage that writes no output, for a depth pass. GLES links no program without a fragment stage.
pub(super) fn fragment_stage_after(last: &Draft, driver: &Driver) -> Result<Draft> {
    built_in_stage(Stage::Fragment, format!("{}\nvoid main() {{}}\n", last.version_line()), last, driver)
}

/// Makes a geometry stage that does not write `gl_PrimitiveID` pass its own on, if the fragment stage reads that.
///
/// OpenGL would leave the value undefined, and Vulkan forbids such a pipeline.
pub(super) fn pass_on_primitive_id(stages: &mut [Draft]) {
    let names_id = |stage: &Draft| stage.code().any(|token| token.text() == "gl_PrimitiveID");
    if let [.., geometry, fragment] = stages
        && geometry.stage == Stage::Geometry
        && names_id(fragment)
        && !names_id(geometry)
    {
        geometry.finish_each_vertex("gl_PrimitiveID = gl_PrimitiveIDIn;");
    }
}

/// Makes a point one pixel wide unless the stage says otherwise. An unwritten size is undefined.
#[cfg(any(feature = "gl", feature = "vulkan"))]
pub(crate) fn default_point_size(stage: &mut Draft) {
    let is_size = |token: &uniform_glsl::TokenAt| token.text() == "gl_PointSize";
    let opens_outputs = |token: &uniform_glsl::TokenAt| token.before(1) == "gl_PerVertex" && token.before(2) == "out";

    // A stage that declares its `gl_PerVertex` itself may have left the size out.
    let members = stage.code().skip_while(|token| !opens_outputs(token)).take_while(|token| token.text() != "}");
    if members.filter(is_size).count() == 0 {
        stage.rewrite_code(|token| opens_outputs(&token).then(|| "{ float gl_PointSize;".to_owned()));
    }

    // After a point, the name is that of an input: `gl_in[0].gl_PointSize`.
    let is_written = stage.code().filter(is_size).any(|token| token.before(1) != "." && !token.is_declared_here());
    if stage.stage == Stage::Geometry && !is_written {
        stage.finish_each_vertex("gl_PointSize = 1.0;");
    } else {
        stage.before_main("gl_PointSize = 1.0;");
    }
}
