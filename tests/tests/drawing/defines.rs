//! A number that is given as a define is that number in the GLSL, or an error.

use uniformly::{Gpu, Shader, Uniforms, Values, glam::Vec4, source::DefineValue};
use uniformly_tests::*;

/// A shader that draws `expression`, with `K` defined as `value`.
///
/// It declares `inf` and `NaN`, so that a float that is printed as Rust prints it would compile and be wrong.
fn shader_defining_k(value: impl DefineValue, expression: &str) -> Shader<Values> {
    let mut shader = shader(Values::new(), "const float inf = 5.0, NaN = 6.0;", &format!("vec4({expression})"));
    shader.define("K", value);
    shader
}

/// The value of `expression` in a shader where `K` is defined as `value`.
fn evaluate_with_k(gpu: &mut Gpu, value: impl DefineValue, expression: &str) -> f32 {
    pixel(gpu, &mut shader_defining_k(value, expression)).x
}

#[test]
fn a_whole_number_past_an_int_keeps_its_value() {
    on_each_api(|gpu| {
        assert_eq!(evaluate_with_k(gpu, 3_000_000_000u32, "K"), 3e9);
        assert_eq!(evaluate_with_k(gpu, 3_000_000_000usize, "K"), 3e9);
        assert_eq!(evaluate_with_k(gpu, 7u32, "K - 8"), -1.0);
        assert_says(
            draw_error(gpu, &mut shader_defining_k(5_000_000_000usize, "K")),
            &["`K`", "5000000000", "32 bits"],
        );
    });
}

#[test]
fn a_negative_number_may_follow_a_minus() {
    on_each_api(|gpu| {
        assert_eq!(evaluate_with_k(gpu, -2, "1-K"), 3.0);
        assert_eq!(evaluate_with_k(gpu, -2.5e-7, "-K"), 2.5e-7);
        assert_eq!(evaluate_with_k(gpu, i32::MIN, "K / 2"), -1_073_741_824.0);
        assert_eq!(evaluate_with_k(gpu, i32::MIN, "\n#if K < 0\n1\n#else\n2\n#endif\n"), 1.0);
    });
}

#[test]
fn a_float_need_not_be_finite() {
    on_each_api(|gpu| {
        assert_eq!(evaluate_with_k(gpu, f32::INFINITY, "K"), f32::INFINITY);
        assert_eq!(evaluate_with_k(gpu, f64::NEG_INFINITY, "K"), f32::NEG_INFINITY);
        assert!(evaluate_with_k(gpu, f32::NAN, "K").is_nan());
    });
}

#[test]
fn the_derives_defines_keep_their_values_too() {
    #[derive(Uniforms)]
    #[shader(fragment = "tests/drawing/defines.frag", defines(LARGE = 3_000_000_000, NEGATIVE = -2, LEAST = -2147483648))]
    struct Numbers {}
    on_each_api(|gpu| {
        assert_eq!(pixel(gpu, &mut Shader::new(Numbers {})), Vec4::new(3e9, 3.0, -1_073_741_824.0, 0.0));
    });
}
