#include <uniforms>
#include <uniformly/per_pixel.glsl>

// These matrices are written by rows, so each is applied as `vector * matrix`. The second is the Bradford matrix.
const mat3 RGB_TO_XYZ = mat3(0.4124, 0.3576, 0.1805, 0.2126, 0.7152, 0.0722, 0.0193, 0.1192, 0.9505);
const mat3 XYZ_TO_CONES = mat3(0.8951, 0.2664, -0.1614, -0.7502, 1.7135, 0.0367, 0.0389, -0.0685, 1.0296);

// The cone responses to a black body of luminance 1, by Krystek's fit of its CIE 1960 chromaticity (u, v).
vec3 black_body_cones(float kelvin) {
    vec3 powers = vec3(1.0, kelvin, kelvin * kelvin);
    float u = dot(powers, vec3(0.860117757, 1.54118254e-4, 1.28641212e-7))
        / dot(powers, vec3(1.0, 8.42420235e-4, 7.08145163e-7));
    float v = dot(powers, vec3(0.317398726, 4.22806245e-5, 4.20481691e-8))
        / dot(powers, vec3(1.0, -2.89741816e-5, 1.61456053e-7));
    return vec3(3.0 * u, 2.0 * v, 4.0 - u - 10.0 * v) / (2.0 * v) * XYZ_TO_CONES;
}

vec4 filter_color(vec4 color) {
    mat3 to_cones = RGB_TO_XYZ * XYZ_TO_CONES;
    vec3 cones = color.rgb * to_cones * black_body_cones(6500.0) / black_body_cones(temperature);
    color.rgb = max(cones * inverse(to_cones), 0.0);
    color.g *= exp2(-0.5 * tint);
    return color;
}
