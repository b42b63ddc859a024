//! Measures what `#[derive(Uniforms)]` adds to a non-incremental `cargo check` of 100 structs, each with its own shader.

#[path = "../../build/tests/build/scratch.rs"]
mod scratch;

use std::{fmt::Write, time::Instant};

use scratch::Scratch;

const STRUCTS: usize = 100;
const RUNS: usize = 10;

struct Field {
    name: &'static str,
    rust: &'static str,
    glsl: &'static str,
    /// The contents of the field's `#[uniform(..)]`.
    keys: &'static str,
}

const FIELDS: [Field; 10] = [
    Field { name: "source", rust: "Sampler2D", glsl: "sampler2D", keys: "" },
    Field { name: "transform", rust: "Mat4", glsl: "mat4", keys: "" },
    Field { name: "centre", rust: "Vec2", glsl: "vec2", keys: "" },
    Field { name: "tint", rust: "Vec3", glsl: "vec3", keys: "color" },
    Field { name: "border", rust: "Vec4", glsl: "vec4", keys: "" },
    Field { name: "radius", rust: "f32", glsl: "float", keys: "range = 0.0..=64.0" },
    Field { name: "amount", rust: "f32", glsl: "float", keys: "range = 0.0..=1.0" },
    Field { name: "steps", rust: "i32", glsl: "int", keys: "range = 1..=16" },
    Field { name: "invert", rust: "bool", glsl: "bool", keys: "" },
    Field { name: "weights", rust: "[f32; 5]", glsl: "float[TAPS]", keys: "" },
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

/// The GLSL of struct `id`. Every name ends in the struct's number, so that the compiler can share no work between structs.
fn shader(id: usize) -> String {
    let mut text = String::from("#include \"color.glsl\"\n#define TAPS 5\nin vec2 uv;\nout vec4 color;\n");
    for Field { name, glsl, .. } in FIELDS {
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

#[derive(PartialEq)]
enum Structs {
    Plain,
    Derived,
}

/// The source of a library of structs.
fn library(structs: Structs) -> String {
    let derived = structs == Structs::Derived;
    let mut text = String::from("use uniformly::{glam::*, *};\n");
    for id in 0..STRUCTS {
        if derived {
            writeln!(text, "#[derive(Uniforms)]\n#[shader(fragment = \"shaders/{id}.frag\")]").unwrap();
        }
        writeln!(text, "pub struct Filter{id} {{").unwrap();
        for Field { name, rust, keys, .. } in FIELDS {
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

struct Seconds {
    wall: f64,
    cpu: f64,
}

/// The least wall time and the least CPU time of checking `library`.
fn best_check(scratch: &Scratch, library: &str) -> Seconds {
    // `min` ignores a NaN, so the CPU time stays NaN only where it cannot be measured.
    let mut best = Seconds { wall: f64::INFINITY, cpu: f64::NAN };
    for _ in 0..RUNS {
        scratch.write("src/lib.rs", library);
        let start = Instant::now();
        let cpu_before = cpu_seconds();
        let log = scratch.assert_passes("check");
        assert!(log.contains("Checking derive_cost"), "cargo did not check again:\n{log}");
        best.wall = best.wall.min(start.elapsed().as_secs_f64());
        best.cpu = best.cpu.min(cpu_seconds() - cpu_before);
    }
    best
}

fn main() {
    let scratch = Scratch::new("derive_cost");
    scratch.write("shaders/color.glsl", INCLUDE);
    for id in 0..STRUCTS {
        scratch.write(&format!("shaders/{id}.frag"), shader(id));
    }
    let [plain, derived] = [Structs::Plain, Structs::Derived].map(|structs| best_check(&scratch, &library(structs)));

    let fields = FIELDS.len();
    let lines = shader(0).lines().count();
    println!("cargo check of {STRUCTS} structs of {fields} fields, each with {lines} lines of GLSL and an include");
    println!("best of {RUNS}    wall     CPU");
    let added = Seconds { wall: derived.wall - plain.wall, cpu: derived.cpu - plain.cpu };
    for (row, Seconds { wall, cpu }) in [("underived", plain), ("derived", derived), ("added", added)] {
        println!("{row:<9} {wall:5.2} s {cpu:5.2} s");
    }
}
