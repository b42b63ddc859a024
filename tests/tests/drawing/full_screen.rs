//! A shader without a vertex stage gets the coordinates in its one `in vec2`.

use uniformly::{Gpu, Shader, Values, glam::vec4};
use uniformly_tests::*;

/// A shader whose red and green are the `vec2` called `name`.
fn shader_showing(declarations: &str, name: &str) -> Shader<Values> {
    let text = format!("{declarations}\nout vec4 color; void main() {{ color = vec4({name}, 0, 1); }}");
    Shader::with_source(Values::new(), text)
}

/// Asserts that the input called `name` holds the texture coordinates of the pixel.
#[track_caller]
fn assert_gets_coordinates(gpu: &mut Gpu, declarations: &str, name: &str) {
    let picture = try_pixels(gpu, &mut shader_showing(declarations, name), [2, 2].into()).unwrap();
    assert_eq!(picture[1], vec4(0.75, 0.25, 0.0, 1.0), "{declarations}");
}

#[test]
fn the_input_may_have_any_name_and_precision() {
    on_each_api(|gpu| {
        assert_gets_coordinates(gpu, "in vec2 TexCoords;", "TexCoords");
        assert_gets_coordinates(gpu, "centroid in mediump vec2 uniformly_flip;", "uniformly_flip");
        assert_gets_coordinates(gpu, "#define uv v_uv\nin vec2 uv; in vec3 normal;", "uv");
        assert_gets_coordinates(gpu, "in vec2 unread, uv;", "uv");
        assert_gets_coordinates(gpu, "in vec2 uv, read;", "read");
        assert_gets_coordinates(gpu, "#if 0\nin vec2 a;\n#else\nin vec2 b;\n#endif", "b");
    });
}

#[test]
fn the_input_may_have_any_location_and_interpolation() {
    on_each_desktop_api(|gpu| {
        let header = "#version 330\n#extension GL_ARB_separate_shader_objects : require\n";
        assert_gets_coordinates(gpu, &format!("{header}layout(location = 3) in vec2 st;"), "st");
        assert_gets_coordinates(gpu, &format!("{header}layout(location = 0) noperspective in vec2 uv;"), "uv");
        assert_gets_coordinates(gpu, "#version 130\nvarying vec2 vUv;", "vUv");
    });
}

#[test]
fn reading_two_inputs_is_an_error_and_not_a_guess() {
    on_each_api(|gpu| {
        assert_says(
            draw_error(gpu, &mut shader_showing("in vec2 st, pq;", "st + pq")),
            &["`st` and `pq`", "vertex stage"],
        )
    });
}
