//! The names of GLSL's own types.

/// The shortest spelling of `name`, if it is a type of GLSL or of a common extension.
pub fn built_in(name: &str) -> Option<&str> {
    // Every token of a function is asked about, and the derive is built without optimisation. Most end here.
    if !matches!(name.as_bytes(), [b'a' | b'b' | b'd' | b'f' | b'i' | b'm' | b's' | b'u' | b'v', _, _, ..]) {
        return None;
    }
    // The stem of a vector or a matrix ends at the `c` of `vec` or the `t` of `mat`.
    let (stem, shape) = name.split_at(name.rfind(['c', 't']).map_or(0, |last| last + 1));
    let is_known = match (stem, shape.as_bytes()) {
        ("mat" | "dmat" | "f16mat", [columns @ b'2'..=b'4', b'x', rows @ b'2'..=b'4']) => {
            return Some(if columns == rows { &name[..name.len() - 2] } else { name });
        }
        ("mat" | "dmat" | "f16mat" | "vec" | "ivec" | "uvec" | "bvec" | "dvec", [b'2'..=b'4']) => true,
        ("f16vec" | "i64vec" | "u64vec", [b'2'..=b'4']) => true,
        ("float" | "int" | "uint" | "atomic_uint" | "float16_t" | "int64_t" | "uint64_t", []) => true,
        _ => matches!(name, "bool" | "double") || is_opaque(name),
    };
    is_known.then_some(name)
}

/// Whether `name` is a scalar, vector or matrix of 32-bit floats or integers.
pub fn is_number(name: &str) -> bool {
    let stem = name.trim_end_matches(['2', '3', '4', 'x']);
    built_in(name).is_some() && matches!(stem, "float" | "int" | "uint" | "vec" | "ivec" | "uvec" | "mat")
}

/// Whether `name` is the type of a sampler or an image.
pub fn is_opaque(name: &str) -> bool {
    let shape =
        ["sampler", "isampler", "usampler", "image", "iimage", "uimage"].iter().find_map(|s| name.strip_prefix(s));
    let Some(shape) = shape else { return false };
    let shape = shape.strip_suffix("Shadow").unwrap_or(shape);
    let shape = shape.strip_suffix("Array").unwrap_or(shape);
    matches!(shape, "1D" | "2D" | "3D" | "Cube" | "2DRect" | "2DMS" | "Buffer" | "ExternalOES")
}

/// Whether a field can feed a uniform of this built-in type, which is in its shortest spelling.
pub const fn is_supported(name: &str) -> bool {
    match name.as_bytes() {
        b"bool" | b"int" | b"uint" | b"float" | b"sampler2DMS" | b"samplerExternalOES" => true,
        b"sampler2DShadow" | b"samplerCubeShadow" | b"sampler2DArrayShadow" | b"samplerCubeArrayShadow" => true,
        [b'v', b'e', b'c', _] | [b'b' | b'i' | b'u', b'v', b'e', b'c', _] | [b'm', b'a', b't', ..] => true,
        [b's', b'a', b'm', b'p', b'l', b'e', b'r', shape @ ..]
        | [b'i' | b'u', b's', b'a', b'm', b'p', b'l', b'e', b'r', shape @ ..]
        | [b'i', b'm', b'a', b'g', b'e', shape @ ..]
        | [b'i' | b'u', b'i', b'm', b'a', b'g', b'e', shape @ ..] => {
            matches!(shape, b"2D" | b"3D" | b"Cube" | b"2DArray" | b"CubeArray" | b"Buffer")
        }
        _ => false,
    }
}
