// Copies a photo to the screen, over a checkerboard that shows its alpha.
uniform sampler2D picture;

in vec2 uv;
out vec4 color;

// The photo is sRGB-encoded, and the screen takes linear light.
vec3 to_linear(vec3 encoded) {
    return mix(encoded / 12.92, pow((encoded + 0.055) / 1.055, vec3(2.4)), step(0.04045, encoded));
}

void main() {
    vec4 texel = texture(picture, uv);
    ivec2 square = ivec2(gl_FragCoord.xy) / 16;
    vec3 checkerboard = vec3((square.x + square.y) % 2 == 0 ? 0.6 : 0.8);
    color = vec4(to_linear(mix(checkerboard, texel.rgb, texel.a)), 1.0);
}
