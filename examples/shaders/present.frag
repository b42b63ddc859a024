// Copies an example's picture to the window, over a checkerboard that shows its alpha.
uniform sampler2D picture;
// Sampling an sRGB texture decodes it. Encoding here works in any window, with or without an sRGB surface.
uniform bool encode;

in vec2 uv;
out vec4 color;

vec3 to_srgb(vec3 linear) {
    return mix(12.92 * linear, 1.055 * pow(linear, vec3(1.0 / 2.4)) - 0.055, step(0.0031308, linear));
}

void main() {
    vec4 texel = texture(picture, uv);
    ivec2 square = ivec2(gl_FragCoord.xy) / 16;
    vec3 checkerboard = vec3((square.x + square.y) % 2 == 0 ? 0.6 : 0.8);
    color = vec4(mix(checkerboard, encode ? to_srgb(texel.rgb) : texel.rgb, texel.a), 1.0);
}
