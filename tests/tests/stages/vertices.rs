//! What `#[derive(Vertex)]` describes and writes, and how its attributes reach a vertex stage.

use uniformly::{
    DrawState, Format, Mesh, Stage, Target, Vertex,
    glam::{Mat2, Mat3, UVec2, Vec3, vec3, vec4},
};
use uniformly_tests::on_each_api;

use crate::rig::*;

#[derive(Vertex, Clone, Copy)]
#[vertex(rename_all = "camelCase", prefix = "a_")]
struct Corner {
    r#type: u8,
    rest_position: Vec3,
    #[vertex(skip)]
    _is_selected: bool,
    #[vertex(name = "tint", normalized)]
    color: [u8; 3],
    turn: Mat2,
}

#[test]
fn each_field_has_its_name_and_type_in_glsl() {
    let fields: Vec<_> = Corner::FIELDS.iter().map(|field| (field.name, field.format.numeric().glsl())).collect();
    assert_eq!(fields, [("a_type", "uint"), ("a_restPosition", "vec3"), ("tint", "vec3"), ("a_turn", "mat2")]);
    assert_eq!(Corner::NAME, "Corner");
    assert!(Corner::FIELDS[0].place.ends_with("vertices.rs:14"), "{}", Corner::FIELDS[0].place);
}

#[test]
fn fields_are_written_in_their_order_whatever_the_struct_has_in_memory() {
    let corner =
        Corner { r#type: 7, rest_position: Vec3::X, _is_selected: true, color: [1, 2, 3], turn: Mat2::IDENTITY };
    let mut bytes = Vec::new();
    corner.write(&mut bytes);
    let floats = |floats: &[f32]| bytemuck::cast_slice::<f32, u8>(floats).to_vec();
    let expected = [vec![7, 0, 0, 0], floats(&[1.0, 0.0, 0.0]), vec![1, 2, 3, 0], floats(&[1.0, 0.0, 0.0, 1.0])];
    assert_eq!(bytes, expected.concat());
}

#[derive(Vertex, Clone, Copy)]
struct Mixed {
    a: Mat3,
    b: f32,
    c: Mat2,
    d: Vec3,
}

#[test]
fn attributes_arrive_whichever_of_them_state_their_locations() {
    let mixed =
        Mixed { a: Mat3::from_diagonal(vec3(1.0, 2.0, 3.0)), b: 4.0, c: 5.0 * Mat2::IDENTITY, d: Vec3::splat(6.0) };
    let declarations = [("mat3 a", 0), ("float b", 4), ("mat2 c", 5), ("vec3 d", 8)];
    let statement = "found = vec4(100.0 * a[0].x + 10.0 * a[1].y + a[2].z, b, c[0].x + c[1].y, d.z);";
    let fragment = painting("flat in vec4 found;", "found");
    on_each_api(|gpu| {
        let mesh = Mesh::new(gpu, &[mixed; 3]).unwrap();
        let target = Target::new(gpu, UVec2::ONE, Format::Rgba32F).unwrap();
        // Each bit says whether one attribute states its location.
        for located in 0..1 << declarations.len() {
            let mut text = String::from("flat out vec4 found;");
            for (bit, (declaration, location)) in declarations.iter().enumerate() {
                let layout =
                    if located >> bit & 1 == 1 { format!("layout(location = {location})") } else { String::new() };
                text += &format!("{layout} in {declaration};");
            }
            let mut shader = program(&[(Stage::Vertex, &covering(&text, statement)), (Stage::Fragment, &fragment)]);
            shader.draw_mesh(gpu, &target, &DrawState::default(), &mesh).unwrap();
            assert_eq!(target.read(gpu).unwrap(), [vec4(123.0, 4.0, 10.0, 6.0)], "{text}");
        }
    });
}
