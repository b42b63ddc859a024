//! Whether a device has a program's stages, and which primitives pass between them.

use uniform_glsl::StageText;

use super::Primitive;
use crate::{
    backend::Backend,
    error::{Error, Result},
    source::Stage,
};

/// What a geometry stage may take, by its word in `layout(..) in;`.
const GEOMETRY_INPUTS: [(&str, Primitive); 5] = [
    ("points", Primitive::Points),
    ("lines", Primitive::Lines),
    ("lines_adjacency", Primitive::LinesAdjacency),
    ("triangles", Primitive::Triangles),
    ("triangles_adjacency", Primitive::TrianglesAdjacency),
];

/// Fails unless the device has `stage`, which is written in `file`.
pub(super) fn check_support(backend: &dyn Backend, stage: Stage, file: &str) -> Result<()> {
    if backend.limits().has_stage(stage) {
        return Ok(());
    }
    let needs = match stage {
        Stage::Compute => "compute shaders need OpenGL 4.3 or GLES 3.1",
        Stage::Geometry => "geometry stages need OpenGL 3.3, GLES 3.2 or Vulkan's feature `geometryShader`",
        _ => "tessellation stages need OpenGL 4.0, GLES 3.2 or Vulkan's feature `tessellationShader`",
    };
    Err(Error::Unsupported(format!("`{file}` cannot run: {needs}, and this is {}", backend.name())))
}

/// The value of [`Program::primitive`](super::Program::primitive), for stages that have linked.
///
/// It fails if the geometry stage does not take what tessellation makes. No linker checks that.
pub(super) fn input_primitive(stages: &[StageText]) -> Result<Option<Primitive>> {
    let find = |wanted| stages.iter().find(|stage| stage.stage == wanted);
    let evaluation = find(Stage::TessEvaluation);
    let Some(geometry) = find(Stage::Geometry) else { return Ok(evaluation.map(|_| Primitive::Patches)) };
    let file_of = |stage: &StageText| stage.interface.with_table(|table| table.origin.to_owned());

    let Some((taken, primitive)) = GEOMETRY_INPUTS.into_iter().find(|(word, _)| geometry.primitives.input_is(word))
    else {
        let advice = "start it with a line such as `layout(triangles) in;`";
        return Err(Error::Glsl(format!("`{}` does not say what primitives it takes; {advice}", file_of(geometry))));
    };
    let Some(evaluation) = evaluation else { return Ok(Some(primitive)) };
    let made = if evaluation.primitives.makes_points() {
        "points"
    } else if evaluation.primitives.input_is("isolines") {
        "lines"
    } else {
        "triangles"
    };
    if made != taken {
        return Err(Error::Glsl(format!(
            "`{}` makes {made}, but `{}` takes {taken}; give that `layout({made}) in;`",
            file_of(evaluation),
            file_of(geometry)
        )));
    }
    Ok(Some(Primitive::Patches))
}
