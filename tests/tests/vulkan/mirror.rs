//! The derive alone, against modules that glslang's own program compiled.

use std::process::Command;

use proptest::prelude::*;
use uniformly::{
    Binding, Layout, Mirror, Uniforms,
    glam::{Mat2, Vec2, Vec3, Vec4},
};
use uniformly_tests::{assert_says, seeded};

#[derive(Uniforms, Clone, Default, Debug)]
struct Light {
    color: Vec3,
    on: bool,
}

#[derive(Uniforms, Clone, Default, Debug)]
struct Scene {
    time: f32,
    turn: Mat2,
    lights: [Light; 2],
    weights: [Vec2; 3],
}

const MEMBERS: &str = "float time; mat2 turn; Light lights[2]; vec2 weights[3];";
const AT: Binding = Binding::Descriptor { set: 1, binding: 2 };

fn compile(block: &str, flags: &[&str]) -> Vec<u32> {
    let folder = tempfile::tempdir().unwrap();
    let text = format!(
        "#version 450\nstruct Light {{ vec3 color; bool on; }};\n{block};\nvoid main() {{ gl_Position = vec4(time); }}"
    );
    std::fs::write(folder.path().join("a.vert"), text).unwrap();
    let output =
        Command::new("glslangValidator").args(["-V", "a.vert"]).args(flags).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stdout));
    bytemuck::pod_collect_to_vec(&std::fs::read(folder.path().join("vert.spv")).unwrap())
}

#[test]
fn a_struct_that_is_the_modules_block_is_accepted_with_or_without_names() {
    for flags in [&[][..], &["-g0"], &["--target-env", "vulkan1.2"]] {
        for (layout, head, binding) in [
            (Layout::Std140, "layout(set = 1, binding = 2) uniform", AT),
            (Layout::Std430, "layout(set = 1, binding = 2) readonly buffer", AT),
            (Layout::Std430, "layout(push_constant) uniform", Binding::Push),
        ] {
            Mirror::<Scene>::checked(layout, &compile(&format!("{head} Scene {{ {MEMBERS} }}"), flags), binding)
                .unwrap();
        }
    }
}

#[test]
fn each_difference_from_the_module_is_named() {
    for (old, new, parts) in [
        ("float time;", "float time; float pad;", &["`turn`", "mirror.rs:", "where the module has `pad`"][..]),
        ("float time", "int time", &["`time`", "is `float`, but the module has `int`"]),
        ("mat2", "layout(row_major) mat2", &["`turn`", "columns"]),
        ("mat2", "layout(offset = 32) mat2", &["`turn`", "at byte 16, but the module reads it at 32"]),
        ("weights[3]", "weights[4]", &["`weights`", "3 elements, but the module has 4"]),
        ("weights[3];", "weights[3]; int more;", &["no field feeds member 4", "`more`"]),
        (" vec2 weights[3];", "", &["`weights`", "no member"]),
    ] {
        let module =
            compile(&format!("layout(set = 1, binding = 2) uniform Scene {{ {} }}", MEMBERS.replace(old, new)), &[]);
        assert_says(Mirror::<Scene>::checked(Layout::Std140, &module, AT).unwrap_err(), parts);
    }
    let module = compile(&format!("layout(set = 1, binding = 2) uniform Scene {{ {MEMBERS} }}"), &[]);
    assert_says(Mirror::<Scene>::checked(Layout::Std430, &module, AT).unwrap_err(), &["`turn`", "byte 8"]);
    assert_says(Mirror::<Scene>::checked(Layout::Std140, &module, Binding::Push).unwrap_err(), &["no block at Push"]);
    assert_says(Mirror::<Scene>::checked(Layout::Std140, &module[1..], AT).unwrap_err(), &["not a SPIR-V module"]);
}

#[test]
fn a_damaged_module_is_never_a_panic() {
    let module = compile(&format!("layout(set = 1, binding = 2) uniform Scene {{ {MEMBERS} }}"), &[]);
    let mut refused = 0;
    for (at, word) in (0..module.len()).flat_map(|at| [0, 1, 12, 1 << 16 | 30, u32::MAX].map(|word| (at, word))) {
        let mut damaged = module.clone();
        damaged[at] = word;
        refused += usize::from(Mirror::<Scene>::checked(Layout::Std140, &damaged, AT).is_err());
    }
    assert!(refused > module.len());
}

#[test]
fn only_the_changed_spans_are_written() {
    let mut mirror = Mirror::new(Layout::Std140);
    let mut scene = Scene::default();
    let mut spans = |scene: &Scene| {
        let mut spans = Vec::new();
        mirror.update(scene, |offset, bytes| spans.push((offset, bytes.len())));
        spans
    };
    assert_eq!([spans(&scene), spans(&scene)], [vec![(0, 128)], vec![]]);
    scene.time = -0.0;
    scene.lights[1].color.y = 1.0;
    scene.lights[1].on = true;
    assert_eq!(spans(&scene), [(0, 4), (68, 12)]);
}

proptest! {
    #![proptest_config(seeded(200))]

    #[test]
    fn a_buffer_that_takes_every_span_holds_the_value(values in prop::collection::vec(prop::collection::vec(0..3u8, 0..6), 1..12)) {
        #[derive(Uniforms)]
        struct List {
            count: u32,
            items: Vec<Vec4>,
        }
        let mut mirror = Mirror::new(Layout::Std430);
        let mut buffer = [0xff; 128];
        for items in values {
            let list = List { count: items.len() as u32 / 2, items: items.into_iter().map(|item| Vec4::X * f32::from(item)).collect() };
            mirror.update(&list, |offset, bytes| buffer[offset..][..bytes.len()].copy_from_slice(bytes));
            prop_assert!(buffer.starts_with(&Layout::Std430.bytes(&list)));
        }
    }
}
