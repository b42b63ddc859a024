//! Reads a [`Setting`] from what a user types, as on a command line.

use uniform_glsl::shown;

use super::{Refusal, Setting};
use crate::uniform::{Form, Scalar, Type};

/// The setting that `text` stands for in a value of this type and form.
pub(super) fn parse(ty: Type, form: &Form, text: &str) -> Result<Setting, Refusal> {
    let text = text.trim();
    match (ty, form.required()) {
        (Type::Numeric(_), Form::Enum(variants)) => {
            let named = variants.iter().find(|variant| variant.name == text);
            let numbered = || variants.iter().find(|variant| text.parse() == Ok(variant.word.cast_signed()));
            // An unknown name is refused as it is set, with a list of the variants.
            Ok(named.or_else(numbered).map_or(text, |variant| &variant.name).into())
        }
        (Type::Numeric(numeric), _) => {
            // In GLSL `1/3` is 0, which nobody who types it means.
            let setting = Setting::from_glsl(numeric, text).filter(|_| !text.contains('/'));
            setting.ok_or_else(|| {
                let article = if numeric.scalar() == Scalar::Int { "an" } else { "a" };
                let component = if numeric.scalar() == Scalar::Bool { "true" } else { "1" };
                let sample = vec![component; numeric.words()].join(",");
                let (text, ty) = (shown(text), numeric.glsl());
                Refusal::new(format!("cannot be set: `{text}` is not {article} `{ty}`, as `{sample}` would be"))
            })
        }
        (Type::Sampler(_), _) => Err(Refusal::new("takes a texture, and cannot be set from text")),
        _ => Err(Refusal::new("cannot be set from text as a whole; name one of its elements or fields")),
    }
}
