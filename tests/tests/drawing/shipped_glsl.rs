//! The GLSL that we ship avoids what compilers that do not run here are known to refuse.

use std::{fs, path::Path};

/// What Metal or C++ reserves, and GLSL leaves free. MoltenVK before 1.3 copies some names into Metal's C++ as they are.
const RESERVED: &str = "kernel vertex fragment compute device constant thread threadgroup threadgroup_imageblock \
    ray_data object_data stage_in metal alignas alignof and and_eq auto bitand bitor catch char compl concept \
    const_cast constexpr decltype delete dynamic_cast explicit export friend mutable new noexcept not_eq nullptr \
    operator or or_eq private protected register reinterpret_cast requires signed static_assert static_cast \
    thread_local throw try typeid typename virtual wchar_t xor xor_eq";

/// The path, and the code without comments, of each GLSL file under `folder`.
fn glsl_under(folder: &Path) -> Vec<(String, String)> {
    let mut files = Vec::new();
    for entry in fs::read_dir(folder).unwrap() {
        let path = entry.unwrap().path();
        if path.is_dir() {
            files.extend(glsl_under(&path));
        } else if path
            .extension()
            .is_some_and(|ending| ["glsl", "vert", "frag", "comp"].map(Some).contains(&ending.to_str()))
        {
            let text = fs::read_to_string(&path).unwrap();
            let code: Vec<_> = text.lines().map(|line| line.split("//").next().unwrap()).collect();
            files.push((path.display().to_string(), code.join("\n")));
        }
    }
    files
}

fn shipped() -> Vec<(String, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let files = ["runtime/src", "uniform-derive/glsl/include"].map(|folder| glsl_under(&root.join(folder))).concat();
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
    for (path, code) in shipped() {
        let code: Vec<_> =
            code.lines().filter(|line| !line.starts_with("#error") && !line.starts_with("#include")).collect();
        let code = code.join("\n");
        let reserved = words(&code).find(|word| words(RESERVED).any(|keyword| keyword == *word));
        assert_eq!(reserved, None, "in {path}");
    }
}

/// Mali's compiler refuses the others, as it finds no precision for them.
#[test]
fn every_array_constructor_is_a_constant() {
    let sample = "const int A[2] = int[](1, 2); void f(const float x) { float b[2] = float[2] (x, x); g(b[0]); }";
    assert_eq!(variable_array_constructors(sample), [" float b[2] = float[2] (x, x)"]);
    for (path, code) in shipped() {
        assert_eq!(variable_array_constructors(&code), [""; 0], "in {path}");
    }
}
