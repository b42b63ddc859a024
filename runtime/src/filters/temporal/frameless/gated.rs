//! The user's shader behind a gate, which opens only for the quads that are due.

use std::borrow::Cow;

use crate::{
    Gpu, Result, Shader, Source, Stage, Target, USampler2D, Uniform, Uniforms,
    uniform::{Field, FieldVisitor, Schema},
};

const WAITS: &str = "frameless_waits";

/// The user's uniforms, and after them the gate's.
///
/// Written by hand, since `flatten` would lose `external`, the struct's name in errors, and the fields of `Values`.
#[derive(Debug)]
struct Gated<U> {
    values: U,
    waits: USampler2D,
    /// How many fields `values` had, and at which revision.
    counted: (usize, u64),
}

impl<U: Uniforms> Uniforms for Gated<U> {
    const SCHEMA: &'static Schema = U::SCHEMA;

    fn visit_fields(&self, visitor: &mut impl FieldVisitor) {
        self.values.visit_fields(visitor);
        visitor.field(self.counted.0, &self.waits);
    }

    fn fields(&self) -> Cow<'_, [Field<'_>]> {
        self.values.fields().iter().copied().chain([Field::new(WAITS, WAITS, "", USampler2D::TYPE)]).collect()
    }

    fn external(&self) -> Cow<'_, [&str]> {
        self.values.external()
    }

    fn revision(&self) -> u64 {
        self.values.revision()
    }
}

#[derive(Debug)]
pub struct GatedShader<U> {
    shader: Shader<Gated<U>>,
    source: Source,
    has_depth: bool,
}

impl<U: Uniforms> GatedShader<U> {
    pub fn new(values: U, source: Source) -> Self {
        let gated = Gated { counted: count_fields(&values), values, waits: USampler2D::default() };
        Self { shader: Shader::with_source(gated, wrap(&source, false)), source, has_depth: false }
    }

    pub fn replace_source(&mut self, source: Source) {
        self.shader.replace_source(wrap(&source, self.has_depth));
        self.source = source;
    }

    /// Says whether the GLSL must have the output `linear_depth`.
    pub fn expect_depth(&mut self, has_depth: bool) {
        if has_depth != self.has_depth {
            self.shader.replace_source(wrap(&self.source, has_depth));
            self.has_depth = has_depth;
        }
    }

    /// Shades the quads whose wait is 0, and leaves the others as they are.
    pub fn draw(&mut self, gpu: &mut Gpu, waits: USampler2D, target: &Target) -> Result<()> {
        let gated = &mut *self.shader;
        if gated.counted.1 != gated.values.revision() {
            gated.counted = count_fields(&gated.values);
        }
        gated.waits = waits;
        self.shader.draw(gpu, target)
    }
}

impl<U> GatedShader<U> {
    pub fn values(&self) -> &U {
        &self.shader.values
    }

    pub fn values_mut(&mut self) -> &mut U {
        &mut self.shader.values
    }

    pub fn source(&self) -> &Source {
        &self.source
    }

    pub fn has_depth(&self) -> bool {
        self.has_depth
    }
}

fn count_fields(values: &impl Uniforms) -> (usize, u64) {
    (values.fields().len(), values.revision())
}

fn wrap(source: &Source, has_depth: bool) -> Source {
    source
        .clone()
        .define("main", "frameless_inner")
        // `#include <uniforms>` declares the gate's uniform too. Under another name it does no harm.
        .define(WAITS, "frameless_unused")
        .define("FRAMELESS_DEPTH", has_depth)
        .append(Stage::Vertex, "<Frameless>", "#undef main\nvoid main() { frameless_inner(); }")
        .append(Stage::Fragment, "<Frameless>", include_str!("gate.glsl"))
}
