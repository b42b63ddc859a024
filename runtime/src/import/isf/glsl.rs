//! The GLSL that a host puts before the stages of an ISF file, and the uniforms that it declares.

use std::{collections::HashSet, fmt::Write as _};

use glam::{Vec2, Vec4};

use crate::{
    chain::Feed,
    import::{Origin, pass::FedUniform, words::set_of_words},
    resource::Sampler2D,
    source::{Source, Stage},
    uniform::{Type, Uniform},
};

pub(super) const PASS_INDEX: &str = "PASSINDEX";
const SIZE: &str = "RENDERSIZE";

const PRELUDE: &str = include_str!("prelude.glsl");
const VERTEX_PRELUDE: &str = include_str!("prelude.vert");
const DEFAULT_VERTEX_STAGE: &str = "void main() { isf_vertShaderInit(); }\n";

pub(super) static BUILT_INS: [FedUniform; 5] = [
    FedUniform { name: SIZE, ty: Vec2::TYPE, feed: Feed::Size },
    FedUniform { name: "TIME", ty: f32::TYPE, feed: Feed::Time },
    FedUniform { name: "TIMEDELTA", ty: f32::TYPE, feed: Feed::TimeStep },
    FedUniform { name: "FRAMEINDEX", ty: i32::TYPE, feed: Feed::FrameNumber },
    FedUniform { name: "DATE", ty: Vec4::TYPE, feed: Feed::Date },
];

/// What hosts declare beside an image called `name`, as `_name_imgSize` and so on. Some shaders use these directly.
const IMAGE_PROPERTIES: [&str; 3] = ["imgSize", "imgRect", "flip"];

/// Whether a name in the header would clash with what we or the compiler declare.
pub(super) fn is_reserved(name: &str) -> bool {
    ["gl_", "isf_", "vv_", "IMG_"].iter().any(|start| name.starts_with(start))
        || name == PASS_INDEX
        || BUILT_INS.iter().any(|built_in| built_in.name == name)
}

/// A uniform that the header calls for.
pub(super) struct Declared<'a> {
    /// It has been checked to be one word.
    pub name: &'a str,
    pub ty: Type,
    /// The line of the header that names it.
    pub line: usize,
}

/// The user's stages.
pub(super) struct Code {
    fragment: File,
    vertex: Option<File>,
    /// Every word of both.
    words: HashSet<String>,
}

struct File {
    /// What errors call it. It is fit to stand between the quotes of a directive.
    name: String,
    text: String,
}

impl File {
    /// The prelude needs the context's version, under which the old ones run too. So a `#version` line is emptied.
    fn new(origin: &Origin, text: &str) -> Self {
        let is_version = |line: &str| {
            line.trim_start().strip_prefix('#').is_some_and(|rest| rest.trim_start().starts_with("version"))
        };
        let lines = text.split_inclusive(['\n', '\r']);
        let text =
            lines.map(|line| if is_version(line) { line.trim_start_matches(|c| c != '\n' && c != '\r') } else { line });
        Self { name: origin.glsl_name("ISF"), text: text.collect() }
    }
}

impl Code {
    /// `fragment` is the text of `origin` without its header.
    pub fn new(origin: &Origin, fragment: &str, vertex: Option<&Origin>) -> Self {
        let fragment = File::new(origin, fragment);
        let vertex = vertex.map(|vertex| File::new(vertex, &vertex.text));
        let words = set_of_words(vertex.iter().chain([&fragment]).map(|file| &*file.text));
        Self { fragment, vertex, words }
    }

    /// Whether a pass must be fed this. One that has no use for the time is not, and so can be skipped.
    pub fn needs(&self, built_in: &FedUniform) -> bool {
        built_in.name == SIZE || self.words.contains(built_in.name)
    }

    /// Whether the code has the name of an input, a picture or a buffer, or that of one of its properties.
    pub fn mentions_input(&self, name: &str) -> bool {
        self.words.contains(name)
            || IMAGE_PROPERTIES.iter().any(|property| self.words.contains(&format!("_{name}_{property}")))
    }

    /// The program of every pass. The user's files are included and not pasted, so that errors have their lines.
    pub fn source(&self, declared: &[Declared]) -> Source {
        let declarations = self.declarations(declared);
        let include = |file: &File| format!("#include \"{}\"\n", file.name);
        let fragment = [PRELUDE, &declarations, &include(&self.fragment)].concat();
        let vertex_code = self.vertex.as_ref().map_or(DEFAULT_VERTEX_STAGE.to_owned(), include);
        let vertex = [PRELUDE, VERTEX_PRELUDE, &declarations, &vertex_code].concat();
        // Errors leave out a stage whose name starts like this one's, and name the program after the other.
        let mut source = Source::new().stage(Stage::Vertex, "<built-in vertex stage of ISF>", vertex).stage(
            Stage::Fragment,
            &format!("{} (ISF)", self.fragment.name),
            fragment,
        );
        for file in self.vertex.iter().chain([&self.fragment]) {
            source = source.include(&file.name, file.text.clone());
        }
        source
    }

    fn declarations(&self, declared: &[Declared]) -> String {
        // Writing to a string cannot fail.
        let mut text = String::new();
        for FedUniform { name, ty, .. } in
            BUILT_INS.iter().filter(|built_in| built_in.name != SIZE && self.needs(built_in))
        {
            _ = writeln!(text, "uniform {} {name};", ty.glsl());
        }
        for &Declared { name, ty, line } in declared {
            // A name may still be a keyword. The compiler then reports that at its line in the header.
            _ = writeln!(text, "#line {line} \"{}\"\nuniform {} {name};", self.fragment.name, ty.glsl());
            if ty != Sampler2D::TYPE {
                continue;
            }
            let values = [format!("IMG_SIZE({name})"), "vec4(0.0, 0.0, 1.0, 1.0)".to_owned(), "false".to_owned()];
            for (property, value) in IMAGE_PROPERTIES.iter().zip(values) {
                let macro_name = format!("_{name}_{property}");
                if self.words.contains(&macro_name) {
                    _ = writeln!(text, "#define {macro_name} {value}");
                }
            }
        }
        text
    }
}
