//! The uniforms of a script, and what their comments say of them, in any order:
//!
//! ```glsl
//! uniform float amount; // = 0.5; 0..2; The tooltip.
//! ```

use std::collections::HashMap;

use anyhow::{Context, Result};
use uniform_glsl::{Files, Kind, Length, Program, Variable};
use uniformly::{
    Reflect, Sampler2D, Setting, Source, Uniform, Values,
    reflect::Declaration,
    schema::{Form, Numeric, Range, Scalar, Type},
};
use uniformly_examples::transitions::parse_value;

/// The most elements of an array that is fed. Few devices hold more.
const MAX_LENGTH: usize = 4096;

#[derive(Default)]
pub struct Notes {
    all: Vec<Note>,
    /// The place and the name of each uniform that has no note, for its type.
    unfed: Vec<String>,
}

struct Note {
    name: String,
    ty: Type,
    first: Setting,
    range: Option<Range>,
    doc: String,
}

impl Notes {
    pub fn read(source: &Source) -> Result<Self> {
        let mut files = Files::default();
        source.files().for_each(|(name, text)| _ = files.insert(name, text.to_owned()));
        let stages: Vec<_> = source.stages().map(|(stage, name)| (stage, name.to_owned())).collect();
        let defines: Vec<_> = source.defines().map(|(name, text)| (name.to_owned(), text.to_owned())).collect();
        let interface = uniform_glsl::declarations(&Program { stages: &stages, files: &files, defines: &defines })?;
        let lines: HashMap<_, Vec<_>> = source.files().map(|(name, text)| (name, text.lines().collect())).collect();
        let line_at = |place: &str| {
            let (file, number) = place.rsplit_once(':')?;
            lines.get(file)?.get(number.parse::<usize>().ok()?.checked_sub(1)?).copied()
        };
        interface.with_table(|table| {
            let mut notes = Self::default();
            for variable @ Variable { place, name, .. } in table.top_level() {
                if let Some(ty) = fed_type(variable) {
                    let note = Note::read(variable, ty, line_at(place).unwrap_or_default());
                    notes.all.extend(note.with_context(|| place.to_string())?);
                } else if variable.kind != Kind::Initialized {
                    notes.unfed.push(format!("{place}: the editor cannot feed `{name}`"));
                }
            }
            Ok(notes)
        })
    }

    /// Why the values may not fit the GLSL. Only the link tells whether they do, as such a uniform may be unused.
    pub fn explain_mismatch(&self) -> Option<String> {
        let fed =
            format!("It feeds numbers, vectors, matrices, arrays of up to {MAX_LENGTH} of those, and `sampler2D`.");
        (!self.unfed.is_empty()).then(|| format!("{}\n{fed}", self.unfed.join("\n")))
    }

    /// A value for each uniform: the one in `old` unless its type or its first value has been edited since `earlier`.
    pub fn values(&self, earlier: &Self, old: &Values) -> Values {
        let mut values = Values::new();
        for Note { name, ty, first, .. } in &self.all {
            let is_same = earlier.find(name).is_some_and(|earlier| (&earlier.ty, &earlier.first) == (ty, first));
            let kept = old.get_by_name(name).ok().filter(|_| is_same && old.type_by_name(name) == Some(*ty));
            // It is optional, as a uniform may be declared on some drivers only.
            values.declare(name, Declaration::new(*ty).optional(true)).expect("a note is of numbers or a sampler");
            // A range beyond what an `int` holds gives a first value that is refused, and then zero stays.
            _ = values.set_by_name(name, kept.unwrap_or_else(|| first.clone()));
        }
        self.annotate(&mut values);
        values
    }

    /// Gives each value the range, the tooltip and the picker of its note.
    pub fn annotate(&self, values: &mut Values) {
        for Note { name, ty, range, doc, .. } in &self.all {
            let (Some(declaration), Ok(value)) = (values.declaration(name), values.get_by_name(name)) else { continue };
            let is_named_so = ["color", "colour", "tint"].iter().any(|word| name.to_lowercase().contains(word));
            let mut declaration =
                declaration.clone().doc(doc).color(is_named_so && matches!(ty.glsl(), "vec3" | "vec4"));
            if let Some(range) = range {
                // A value from a preset, or from before the comment was edited, must still draw.
                let Range { start, end, .. } = widened_to_hold(*range, &value);
                declaration = declaration.range(start..=end);
            }
            // A note that does not suit its value, such as a range on a `bool`, is left out.
            _ = values.declare(name, declaration);
        }
    }

    fn find(&self, name: &str) -> Option<&Note> {
        self.all.iter().find(|note| note.name == name)
    }
}

fn fed_type(variable: &Variable) -> Option<Type> {
    match (Numeric::from_glsl(variable.ty).map(Type::Numeric), variable.ty, variable.lengths) {
        (Some(ty), _, []) => Some(ty),
        (Some(ty), _, &[Length::Known(length @ ..=MAX_LENGTH)]) => ty.array(Some(length)),
        (_, "sampler2D", []) => Some(Sampler2D::TYPE),
        _ => None,
    }
}

impl Note {
    /// What the comment says of an array holds for each element.
    fn read(variable: &Variable, ty: Type, line: &str) -> Result<Option<Self>> {
        let element = *ty.innermost();
        let (code, comment) = line.split_once("//").unwrap_or((line, ""));
        let (mut first, mut range, mut doc) = (None, None, Vec::new());
        for part in comment.split(';').map(str::trim) {
            match (element, part.strip_prefix('='), parse_range(part)) {
                (Type::Numeric(numeric), Some(text), _) => {
                    let value = parse_value(numeric, text.trim());
                    first = Some(value.with_context(|| format!("`{}` is not a `{}`", text.trim(), variable.ty))?);
                }
                (_, _, Some(stated)) => range = Some(stated),
                _ => doc.push(part),
            }
        }
        if let (Type::Numeric(numeric), Kind::Initialized, None) = (element, variable.kind, &first) {
            let initializer = code.split(';').next().and_then(|declaration| declaration.split_once('='));
            // One that only a compiler can work out keeps its value, and gets no widget.
            let Some(value) = initializer.and_then(|(_, text)| parse_value(numeric, text.trim())) else {
                return Ok(None);
            };
            first = Some(value);
        }
        let first = first.unwrap_or_else(|| Setting::initial(&element, &Form::Plain, range));
        let range = range.or_else(|| usual_range(element, &first));
        let first = if let Type::Array(_, Some(length)) = ty { Setting::List(vec![first; length]) } else { first };
        Ok(Some(Self { name: variable.name.to_owned(), ty, first, range, doc: doc.join("; ") }))
    }
}

fn widened_to_hold(range: Range, value: &Setting) -> Range {
    let holding = |number: f64| Range { start: range.start.min(number), end: range.end.max(number), ..range };
    match value {
        Setting::Float(float) => holding((*float).into()),
        Setting::Int(int) => holding(*int as f64),
        Setting::List(items) => items.iter().fold(range, widened_to_hold),
        _ => range,
    }
}

fn parse_range(text: &str) -> Option<Range> {
    let (start, end) = text.split_once("..")?;
    let bound = |text: &str| text.trim().parse().ok().filter(|bound: &f64| bound.is_finite());
    let (start, end) = (bound(start)?, bound(end.trim_start_matches('='))?);
    (start < end).then_some(Range { start, end, inclusive: true })
}

/// 0 to 1, or to 10 for whole numbers, widened to twice any first value outside that.
fn usual_range(ty: Type, first: &Setting) -> Option<Range> {
    let Type::Numeric(numeric) = ty else { return None };
    let components = if let Setting::List(components) = first { &components[..] } else { std::slice::from_ref(first) };
    let usual = Range { start: 0.0, end: if numeric.scalar() == Scalar::Float { 1.0 } else { 10.0 }, inclusive: true };
    components.iter().try_fold(usual, |Range { start, end, inclusive }, component| {
        let number = match *component {
            Setting::Float(float) => float.into(),
            Setting::Int(int) => int as f64,
            _ => return None,
        };
        let (start, end) = (start.min(2.0 * number), if number > end { 2.0 * number } else { end });
        Some(Range { start, end, inclusive })
    })
}
