//! What `#[derive(Uniforms)]` adds to a non-incremental `cargo check` of 100 structs, each with its own shader.

#[path = "../../build/tests/build/scratch.rs"]
mod scratch;

use std::{fmt::Write, time::Instant};

use scratch::Scratch;

const STRUCTS: usize = 100;
const RUNS: usize = 10;

/// A name, a Rust type, a GLSL declaration, and the keys of `#[uniform(..)]`.
const FIELDS: [(&str, &str, &str, &str); 10] = [
    ("source", "Sampler2D", "sampler2D", ""),
    ("transform", "Mat4", "mat4", ""),
    ("centre", "Vec2", "vec2", ""),
    ("tint", "Vec3", "vec3", "color"),
    ("border", "Vec4", "vec4", ""),
    ("radius", "f32", "float", "range = 0.0..=64.0"),
    ("amount", "f32", "float", "range = 0.0..=1.0"),
    ("steps", "i32", "int", "range = 1..=16"),
    ("invert", "bool", "bool", ""),
    ("weights", "[f32; 5]", "float[TAPS]", ""),
];

const INCLUDE: &str = "#ifndef COLOR_GLSL
#define COLOR_GLSL
#ifdef GL_ES
precision highp float;
#endif
const vec3 LUMA = vec3(0.2126, 0.7152, 0.0722);
float luma(vec3 color) {
    return dot(color, LUMA);
}
vec3 encode(vec3 color) {
    return mix(color * 12.92, 1.055 * pow(color, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, color));
}
#endif
";

/// Every name ends in the struct's number, so that the compiler can share nothing between structs.
fn shader(id: usize) -> String {
    let mut text = String::from("#include \"color.glsl\"\n#define TAPS 5\nin vec2 uv;\nout vec4 color;\n");
    for (name, _, glsl, _) in FIELDS {
        writeln!(text, "uniform {glsl} {name}{id};").unwrap();
    }
    for pass in 0..4 {
        writeln!(
            text,
            "// Gathers along one direction.
vec4 gather{pass}(vec2 at) {{
    vec4 sum = border{id};
    for (int tap = 0; tap < min(steps{id}, TAPS); tap++) {{
        vec2 offset = (transform{id} * vec4(at - centre{id}, 0.0, 1.0)).xy * radius{id};
        sum += weights{id}[tap] * texture(source{id}, at + offset * float(tap + {pass}));
    }}
    return invert{id} ? 1.0 - sum : sum;
}}
"
        )
        .unwrap();
    }
    text + &format!(
        "void main() {{
    vec4 sum = gather0(uv) + gather1(uv) + gather2(uv) + gather3(uv);
    vec3 tinted = mix(sum.rgb, tint{id} * luma(sum.rgb), amount{id});
    color = vec4(encode(tinted), sum.a);
}}
"
    )
}

fn library(derived: bool) -> String {
    let mut text = String::from("use uniformly::{glam::*, *};\n");
    for id in 0..STRUCTS {
        if derived {
            writeln!(text, "#[derive(Uniforms)]\n#[shader(fragment = \"shaders/{id}.frag\")]").unwrap();
        }
        writeln!(text, "pub struct Filter{id} {{").unwrap();
        for (name, rust, _, keys) in FIELDS {
            if derived && !keys.is_empty() {
                writeln!(text, "    #[uniform({keys})]").unwrap();
            }
            writeln!(text, "    pub {name}{id}: {rust},").unwrap();
        }
        text += "}\n";
    }
    text
}

/// The CPU seconds of the child processes that have ended.
#[cfg(unix)]
fn cpu_seconds() -> f64 {
    // SAFETY: all zeros is a valid `rusage`, and the call writes only to it.
    let usage = unsafe {
        let mut usage = std::mem::zeroed();
        libc::getrusage(libc::RUSAGE_CHILDREN, &mut usage);
        usage
    };
    [usage.ru_utime, usage.ru_stime].iter().map(|time| time.tv_sec as f64 + time.tv_usec as f64 / 1e6).sum()
}

#[cfg(not(unix))]
fn cpu_seconds() -> f64 {
    f64::NAN
}

/// The least wall time and the least CPU time of checking `library`.
fn best_check(scratch: &Scratch, library: &str) -> (f64, f64) {
    let check = |_| {
        scratch.write("src/lib.rs", library);
        let (start, cpu) = (Instant::now(), cpu_seconds());
        let log = scratch.assert_passes("check");
        assert!(log.contains("Checking derive_cost"), "cargo did not check again:\n{log}");
        (start.elapsed().as_secs_f64(), cpu_seconds() - cpu)
    };
    (0..RUNS).map(check).reduce(|best, run| (best.0.min(run.0), best.1.min(run.1))).unwrap()
}

fn main() {
    let scratch = Scratch::new("derive_cost");
    scratch.write("shaders/color.glsl", INCLUDE);
    for id in 0..STRUCTS {
        scratch.write(&format!("shaders/{id}.frag"), shader(id));
    }
    let [plain, derived] = [false, true].map(|derived| best_check(&scratch, &library(derived)));

    let (fields, lines) = (FIELDS.len(), shader(0).lines().count());
    println!("cargo check of {STRUCTS} structs of {fields} fields, each with {lines} lines of GLSL and an include");
    println!("best of {RUNS}    wall     CPU");
    let added = (derived.0 - plain.0, derived.1 - plain.1);
    for (row, (wall, cpu)) in [("underived", plain), ("derived", derived), ("added", added)] {
        println!("{row:<9} {wall:5.2} s {cpu:5.2} s");
    }
}
