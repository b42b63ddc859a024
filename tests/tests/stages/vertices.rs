//! What `#[derive(Vertex)]` describes and writes.

use uniformly::{
    Vertex,
    glam::{Mat2, Vec3},
};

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
    assert!(Corner::FIELDS[0].place.ends_with("vertices.rs:11"), "{}", Corner::FIELDS[0].place);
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
