//! The one draw of several per-pixel filters, with the conversions and the mixing between them.

use std::sync::Arc;

use super::{
    Route,
    curves::{Curves, Meanings, PassVariant, Variant, VariantFinder},
    per_pixel::{Joinable, PerPixel},
};
use crate::{
    error::{Error, Result},
    gpu::{Gpu, Target},
    resource::{Meaning, Sampler2D},
    shader::Shader,
    source::{Demand, HasSource, Stage},
    uniform::{Uniforms, Values},
};

/// The uniforms of `joined.frag` itself.
#[derive(Uniforms, Default)]
#[shader(fragment = "src/shader/color/joined.frag")]
struct OwnValues {
    source: Sampler2D,
    passes: Vec<Controls>,
    output_curve: i32,
}

/// What happens around one filter in this draw.
#[derive(Uniforms)]
struct Controls {
    input_curve: i32,
    /// How much of the filter's result shows. It is 0 while the filter is off.
    share: f32,
    mix_curve: i32,
    is_copy: bool,
}

/// One variant of the shader for a series of filters. It is given its values anew for each draw: by
/// [`begin`](Self::begin), then one call for each filter, and then [`draw`](Self::draw).
pub(crate) struct JoinedShader {
    variant: Variant,
    /// The values are a copy of `own`, and then of each filter's struct.
    shader: Shader<Values>,
    own: OwnValues,
    parts: Vec<Part>,
    /// The meanings after the filters that have been added to this draw.
    meanings: Meanings,
}

struct Part {
    filter: Arc<Joinable>,
    /// The index of the first of the filter's values.
    first_value: usize,
}

impl JoinedShader {
    /// What the shader takes of the device's limits by itself: its input, `output_curve`, and the uniform for flipping.
    pub const OWN_DEMAND: Demand = Demand { samplers: 1, components: 2 * 4 };
    /// What the [`Controls`] of each filter take.
    pub const DEMAND_OF_PASS: Demand = Demand { samplers: 0, components: 4 * 4 };

    pub fn new<'a>(filters: impl Iterator<Item = &'a Arc<Joinable>>, finder: &VariantFinder) -> Self {
        let variant = finder.variant().clone();
        let mut values = Values::new();
        for field in OwnValues::SCHEMA.fields {
            values.add_room(field.name, field.ty);
        }
        let mut first_value = OwnValues::SCHEMA.fields.len();
        let mut parts = Vec::new();
        let mut functions = String::new();
        let mut passes = String::new();
        for (position, (filter, pass)) in filters.zip(&variant.passes).enumerate() {
            for uniform in &filter.uniforms {
                values.add_room(&filter.function.renamed(position, &uniform.name), uniform.ty);
            }
            parts.push(Part { filter: filter.clone(), first_value });
            first_value += filter.uniforms.len();
            functions += &filter.function.text(position);
            let (name, is_costly) = (filter.function.name(position), filter.function.is_costly());
            let PassVariant { input_curves: Curves(input), mix_curves: Curves(mix), may_copy } = pass;
            passes += &format!("PASS({position}, {name}, {is_costly}, {input}, {mix}, {may_copy}) ");
        }
        let source = OwnValues::source()
            .include("src/shader/color/functions.glsl", functions)
            .define("PASS_COUNT", parts.len())
            .define("PASSES", passes)
            .define("HAS_SHORTCUT", false)
            .define("OUTPUT_CURVES", variant.output_curves.0);
        let mut shader = Shader::with_source(values, source);
        shader.allow_compute(parts.iter().all(|part| part.filter.allows_compute));
        let meanings = Meanings { stored: Meaning::Unknown, result: Meaning::Unknown };
        Self { variant, shader, own: OwnValues::default(), parts, meanings }
    }

    /// Whether this is the variant that `finder` has found.
    pub fn is(&self, finder: &VariantFinder) -> bool {
        self.variant == *finder.variant()
    }

    pub fn link(&mut self, gpu: &mut Gpu) -> Result<()> {
        // A card that prefers compute has memory so fast that the guards between filters would set the pace. Elsewhere
        // they hide behind the memory, or a software driver runs both sides of the branch.
        self.shader.define("HAS_SHORTCUT", gpu.pass_stage() == Stage::Compute);
        self.shader.writes_output(gpu, 0).map(drop)
    }

    /// Starts a draw of `input`, which has the size of the target. `result` is as in [`Meanings`].
    pub fn begin(&mut self, input: Sampler2D, result: Meaning) {
        self.meanings = Meanings { stored: input.meaning(), result };
        self.own.source = input;
        self.own.passes.clear();
    }

    pub fn input(&self) -> Sampler2D {
        self.own.source.clone()
    }

    /// The filter that is to be added next.
    pub fn next_filter(&self) -> &Joinable {
        &self.parts[self.own.passes.len()].filter
    }

    pub fn meanings(&self) -> Meanings {
        self.meanings
    }

    /// Adds the next filter, of whose result `share` shows. Its fields hold the pictures that it is to read.
    pub fn add(&mut self, shader: &dyn PerPixel, route: Route, share: f32) -> Result<()> {
        let Part { filter, first_value } = &self.parts[self.own.passes.len()];
        shader.copy_values(&mut self.shader, *first_value)?;
        for (index, uniform) in filter.uniforms.iter().enumerate() {
            if uniform.needs_texture && !self.shader.holds_texture(first_value + index) {
                return Err(Error::Value { field: format!("`{}`", uniform.name), reason: "is unset".into() });
            }
        }
        self.add_controls(route, share);
        Ok(())
    }

    /// Adds the next filter, which is off.
    pub fn skip(&mut self, route: Route) {
        self.add_controls(route, 0.0);
    }

    fn add_controls(&mut self, route: Route, share: f32) {
        let after = self.meanings.after(route, share > 0.0);
        self.own.passes.push(Controls {
            input_curve: Curves::between(self.meanings.stored, route.given).0,
            share,
            mix_curve: Curves::between(route.given, after.stored).0,
            is_copy: route.is_copy,
        });
        self.meanings = after;
    }

    /// Draws all the filters, and writes their result with the meaning `written`.
    pub fn draw(&mut self, gpu: &mut Gpu, written: Meaning, target: &Target) -> Result<()> {
        self.own.output_curve = Curves::between(self.meanings.stored, written).0;
        self.shader.copy_from(0, &self.own);
        if let Err(error) = self.shader.draw(gpu, target) {
            // A filter that is switched off next is not copied again, and its value at fault would fail every draw.
            for Part { filter, first_value } in &self.parts {
                self.shader.clear_copies(*first_value..first_value + filter.uniforms.len());
            }
            return Err(error);
        }
        target.note_meaning(written);
        Ok(())
    }

    /// Lets go of the pictures. It must follow every [`begin`](Self::begin), even if the draw failed.
    pub fn end(&mut self) {
        self.own.source = Sampler2D::default();
        self.shader.release_textures();
    }
}
