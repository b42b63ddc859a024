//! Turns Rust's values into the text of macros.

/// The value of a define. Text is written as it is, a float keeps its point, and a `bool` is 1 or 0, for `#if`.
///
/// A whole number is an `int` in GLSL if it fits one, and else a `uint`. One that fits neither is an error at the link.
/// For a small `uint`, pass text such as `"5u"`.
pub trait DefineValue {
    /// The text of the macro.
    fn glsl(&self) -> String;
}

macro_rules! define_values {
    ($($($ty:ty),* => $text:expr;)*) => {$($(
        impl DefineValue for $ty {
            fn glsl(&self) -> String {
                $text(self)
            }
        }
    )*)*};
}

define_values! {
    &str, String, i32 => ToString::to_string;
    u32 => |&number: &u32| unsigned(number.into());
    usize => |&number: &usize| unsigned(number as u64);
    f32 => |&float: &f32| non_finite(float).unwrap_or_else(|| format!("{float:?}"));
    f64 => |&float: &f64| non_finite(float as f32).unwrap_or_else(|| format!("{float:?}"));
    bool => |flag: &bool| u8::from(*flag).to_string();
}

/// The suffix is added only where it is needed, since many places in GLSL take an `int` and no `uint`.
fn unsigned(number: u64) -> String {
    let fits_only_uint = i32::try_from(number).is_err() && u32::try_from(number).is_ok();
    format!("{number}{}", if fits_only_uint { "u" } else { "" })
}

/// GLSL has no literal for an infinity or a NaN.
fn non_finite(float: f32) -> Option<String> {
    (!float.is_finite()).then(|| format!("uintBitsToFloat({:#x}u)", float.to_bits()))
}
