//! Gives each uniform of a script a value, and a `Declaration` from which the inspector makes its widget.
//!
//! A *note* is what the comment beside a uniform says: a default, a range and a tooltip, in any order.
//!
//! ```glsl
//! uniform float amount; // = 0.5; 0..2; The tooltip.
//! ```

use anyhow::{Context, Result};
use uniformly::{
    Reflect, Sampler2D, Setting, Source, Uniform, Values,
    reflect::Declaration,
    schema::{Field, Form, Range, Scalar, Type},
};

/// The longest array that the editor feeds. Few devices have room for more.
const MAX_ARRAY_LENGTH: usize = 4096;

/// The notes of all the uniforms of one script.
#[derive(Default)]
pub struct Notes {
    notes: Vec<Note>,
    /// A message for each uniform of a type that the editor cannot feed.
    unsupported: Vec<String>,
}

/// What is known of one uniform. For an array, the range and the comment's default apply to each element.
struct Note {
    name: String,
    ty: Type,
    default: Setting,
    range: Option<Range>,
    /// Whether the comment states the range. Any other is a guess, which only gives a slider its ends.
    is_range_stated: bool,
    tooltip: String,
}

impl Notes {
    pub fn read(source: &Source) -> Result<Self> {
        let mut notes = Vec::new();
        let mut unsupported = Vec::new();
        let declared = Values::declared_in(source)?;
        for field in declared.describe() {
            let Field { name, place, .. } = field;
            if can_feed(&field.ty) {
                notes.extend(Note::read(&field, declared.get_by_name(name)?).with_context(|| place.to_owned())?);
            } else {
                unsupported.push(format!("{place}: the editor cannot feed `{name}`"));
            }
        }
        Ok(Self { notes, unsupported })
    }

    /// Names the uniforms that the editor cannot feed, if there are any.
    ///
    /// Such a uniform is harmless while the shader does not use it, so this is shown only when the link finds a mismatch.
    pub fn explain_mismatch(&self) -> Option<String> {
        if self.unsupported.is_empty() {
            return None;
        }
        Some(format!(
            "{}\nIt feeds numbers, structs and blocks, arrays of up to {MAX_ARRAY_LENGTH} of those, and `sampler2D`.",
            self.unsupported.join("\n")
        ))
    }

    /// Makes the values for a new version of a script, given the notes and the values of the previous version.
    ///
    /// A uniform keeps its value, so that typing does not reset the sliders, unless its type or its default was edited.
    pub fn values(&self, old_notes: &Self, old_values: &Values) -> Values {
        let mut values = Values::new();
        for note in &self.notes {
            let Note { name, ty, default, .. } = note;
            let is_unedited = old_notes.find(name).is_some_and(|old| old.ty == *ty && old.default == *default);
            let value = match old_values.get_by_name(name) {
                Ok(old_value) if is_unedited && old_values.type_by_name(name) == Some(*ty) => old_value,
                _ => default.clone(),
            };
            // Every value is optional, since an `#if` may leave its uniform out on some drivers.
            let declaration = note.add_to(Declaration::new(*ty).optional(true), &value);
            values.declare(name, declaration).expect("a note suits its own type");
            // A range that lies beyond what an `int` holds gives a default that is refused. The uniform then stays zero.
            _ = values.set_by_name(name, value);
        }
        values
    }

    /// Adds the notes' ranges, tooltips and colour pickers to values that were read from a preset, but for the `fed` ones.
    pub fn annotate(&self, values: &mut Values, fed: &[String]) {
        for note in self.notes.iter().filter(|note| !fed.contains(&note.name)) {
            if values.type_by_name(&note.name) == Some(note.ty)
                && let Some(declaration) = values.declaration(&note.name)
                && let Ok(value) = values.get_by_name(&note.name)
            {
                let declaration = note.add_to(declaration.clone(), &value);
                values.declare(&note.name, declaration).expect("a note suits its own type");
            }
        }
    }

    /// Sets a value by name. A range that was only guessed is widened to hold it.
    pub fn set(&self, values: &mut Values, name: &str, value: Setting) -> Result<()> {
        if let Some(note) = self.with_guessed_range(values, name)
            && let Some(declaration) = values.declaration(name)
        {
            values.declare(name, note.add_to(declaration.clone(), &value))?;
        }
        Ok(values.set_by_name(name, value)?)
    }

    /// Does what [`set`](Self::set) does, with text from a command line.
    pub fn set_from_text(&self, values: &mut Values, name: &str, text: &str) -> Result<()> {
        let Some(note) = self.with_guessed_range(values, name) else { return Ok(values.set_from_text(name, text)?) };
        let mut unbounded = Values::new();
        unbounded.declare(name, Declaration::new(note.ty))?;
        unbounded.set_from_text(name, text)?;
        self.set(values, name, unbounded.get_by_name(name)?)
    }

    fn with_guessed_range(&self, values: &Values, name: &str) -> Option<&Note> {
        let has_range = values.describe().iter().any(|field| field.ident == name && field.range.is_some());
        self.find(name).filter(|note| has_range && !note.is_range_stated)
    }

    fn find(&self, name: &str) -> Option<&Note> {
        self.notes.iter().find(|note| note.name == name)
    }
}

impl Note {
    /// Parses a uniform's comment. `declared` is the value that the GLSL gives the uniform.
    ///
    /// Returns `None` if the uniform has an initializer that only a compiler can evaluate: it then keeps that value, and
    /// gets no widget.
    fn read(uniform: &Field, declared: Setting) -> Result<Option<Self>> {
        let ty = uniform.ty;
        let element = *ty.innermost();
        let mut default = None;
        let mut range = None;
        let mut tooltip = Vec::new();
        for part in uniform.doc.split(';').map(str::trim) {
            if let (Type::Numeric(numeric), Some(text)) = (element, part.strip_prefix('=').map(str::trim)) {
                let value = Setting::from_glsl(numeric, text);
                default = Some(value.with_context(|| format!("`{text}` is not a `{}`", numeric.glsl()))?);
            } else if let Some(stated) = parse_range(part) {
                range = Some(stated);
            } else {
                tooltip.push(part);
            }
        }
        let is_zero = matches!(element, Type::Numeric(_)) && numbers_in(&declared).iter().all(|&number| number == 0.0);
        let default = match (default, ty) {
            (Some(default), Type::Array(_, length)) => Setting::List(vec![default; length.unwrap_or(0)]),
            (Some(default), _) => default,
            (None, _) if declared == Setting::None => return Ok(None),
            (None, _) if is_zero => Setting::initial(&ty, &Form::Plain, range),
            (None, _) => declared,
        };
        let is_range_stated = range.is_some();
        let range = match element {
            Type::Numeric(numeric) if numeric.scalar() != Scalar::Bool => {
                Some(range.unwrap_or_else(|| default_range(numeric.scalar(), &default)))
            }
            _ => None,
        };
        Ok(Some(Self {
            name: uniform.name.to_owned(),
            ty,
            default,
            range,
            is_range_stated,
            tooltip: tooltip.join("; "),
        }))
    }

    /// Adds the tooltip, the colour picker and the range to a declaration of the note's type.
    ///
    /// The range is widened to hold `value`, since a value from a preset or from before an edit must still draw.
    fn add_to(&self, declaration: Declaration, value: &Setting) -> Declaration {
        let declaration = declaration.doc(&self.tooltip).color(self.is_color());
        let Some(Range { start, end, .. }) = self.range else { return declaration };
        let numbers = numbers_in(value);
        let lowest = numbers.iter().copied().fold(start, f64::min);
        let highest = numbers.iter().copied().fold(end, f64::max);
        declaration.range(lowest..=highest)
    }

    /// GLSL has no type for colours, so the uniform's name decides.
    fn is_color(&self) -> bool {
        let name = self.name.to_lowercase();
        matches!(self.ty.glsl(), "vec3" | "vec4") && ["color", "colour", "tint"].iter().any(|word| name.contains(word))
    }
}

/// Whether the editor has a widget for every part of a value of this type, or a menu of pictures for it.
fn can_feed(ty: &Type) -> bool {
    *ty == Sampler2D::TYPE || has_widgets(ty)
}

fn has_widgets(ty: &Type) -> bool {
    match *ty {
        Type::Numeric(_) => true,
        Type::Array(Type::Array(..), _) => false,
        Type::Array(element, Some(length)) => length <= MAX_ARRAY_LENGTH && has_widgets(element),
        Type::Struct(schema) | Type::Block(schema, _) => schema.fields.iter().all(|field| has_widgets(&field.ty)),
        _ => false,
    }
}

/// Parses `0..2` or `0..=2`. Both include their end.
fn parse_range(text: &str) -> Option<Range> {
    let (start, end) = text.split_once("..")?;
    let parse_bound = |text: &str| text.trim().parse().ok().filter(|bound: &f64| bound.is_finite());
    let start = parse_bound(start)?;
    let end = parse_bound(end.trim_start_matches('='))?;
    (start < end).then_some(Range { start, end, inclusive: true })
}

/// The range of a uniform whose comment gives none: 0 to 1, or 0 to 10 for integers. If the default lies outside that,
/// the range reaches to twice the default.
fn default_range(scalar: Scalar, default: &Setting) -> Range {
    let mut range = Range { start: 0.0, end: if scalar == Scalar::Float { 1.0 } else { 10.0 }, inclusive: true };
    for number in numbers_in(default) {
        range.start = range.start.min(2.0 * number);
        if number > range.end {
            range.end = 2.0 * number;
        }
    }
    range
}

/// All the components of a scalar, a vector, a matrix or an array of those.
fn numbers_in(value: &Setting) -> Vec<f64> {
    match value {
        Setting::Float(float) => vec![f64::from(*float)],
        Setting::Int(int) => vec![*int as f64],
        Setting::Bool(flag) => vec![f64::from(*flag)],
        Setting::List(items) => items.iter().flat_map(numbers_in).collect(),
        _ => Vec::new(),
    }
}
