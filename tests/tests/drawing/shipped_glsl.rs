//! The shipped GLSL avoids what Mali's compiler and MoltenVK are known to refuse, since the tests run on neither.

use std::{ffi::OsStr, fs, path::Path};

use walkdir::WalkDir;

/// The words that Metal or C++ reserves, but GLSL does not. MoltenVK before 1.3 copies some names into Metal unchanged.
const RESERVED: &str = "kernel vertex fragment compute device constant thread threadgroup threadgroup_imageblock \
    ray_data object_data stage_in metal alignas alignof and and_eq auto bitand bitor catch char compl concept \
    const_cast constexpr decltype delete dynamic_cast explicit export friend mutable new noexcept not_eq nullptr \
    operator or or_eq private protected register reinterpret_cast requires signed static_assert static_cast \
    thread_local throw try typeid typename virtual wchar_t xor xor_eq";

struct GlslFile {
    path: String,
    /// The text without its line comments.
    code: String,
}

fn shipped_files() -> Vec<GlslFile> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let folders = ["runtime/src", "uniform-derive/glsl/include"];
    let mut files = Vec::new();
    for entry in folders.into_iter().flat_map(|folder| WalkDir::new(root.join(folder))) {
        let path = entry.unwrap().into_path();
        if matches!(path.extension().and_then(OsStr::to_str), Some("glsl" | "vert" | "frag" | "comp")) {
            let text = fs::read_to_string(&path).unwrap();
            let code: Vec<_> = text.lines().map(|line| line.split("//").next().unwrap()).collect();
            files.push(GlslFile { path: path.display().to_string(), code: code.join("\n") });
        }
    }
    assert!(files.len() > 50, "only {} files were found", files.len());
    files
}

fn words(code: &str) -> impl Iterator<Item = &str> {
    code.split(|c: char| !c.is_ascii_alphanumeric() && c != '_').filter(|word| !word.is_empty())
}

/// The statements that construct an array, as in `vec2[](a, b)`, without declaring a constant.
fn variable_array_constructors(code: &str) -> Vec<&str> {
    let constructs = |statement: &&str| statement.split(']').skip(1).any(|rest| rest.trim_start().starts_with('('));
    let is_constant = |statement: &&str| {
        let (declaration, _) = statement.split_once('=').unwrap_or_default();
        words(declaration).any(|word| word == "const")
    };
    code.split([';', '{', '}']).filter(constructs).filter(|statement| !is_constant(statement)).collect()
}

#[test]
fn no_name_is_a_keyword_of_metal() {
    for GlslFile { path, code } in shipped_files() {
        let code: Vec<_> =
            code.lines().filter(|line| !line.starts_with("#error") && !line.starts_with("#include")).collect();
        let code = code.join("\n");
        let reserved = words(&code).find(|word| words(RESERVED).any(|keyword| keyword == *word));
        assert_eq!(reserved, None, "in {path}");
    }
}

/// Mali's compiler refuses an array constructor that is not constant, because it finds no precision for it.
#[test]
fn every_array_constructor_is_a_constant() {
    let sample = "const int A[2] = int[](1, 2); void f(const float x) { float b[2] = float[2] (x, x); g(b[0]); }";
    assert_eq!(variable_array_constructors(sample), [" float b[2] = float[2] (x, x)"]);
    for GlslFile { path, code } in shipped_files() {
        assert_eq!(variable_array_constructors(&code), [""; 0], "in {path}");
    }
}
