#include <uniformly/reproject.glsl>

uniform sampler2D color;
uniform sampler2D past;

in vec2 uv;
out vec4 result;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 mean = vec4(0.0), squares = vec4(0.0);
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            vec4 neighbour = fetch_clamped(color, pixel + ivec2(x, y));
            mean += neighbour / 9.0;
            squares += neighbour * neighbour / 9.0;
        }
    }
    vec4 deviation = sqrt(max(squares - mean * mean, 0.0));

    result = texelFetch(color, pixel, 0);
    vec2 before = uv - motion_at(nearest_in_3x3(pixel));
    if (frame_has_past && in_view(before)) {
        result = mix(result, clamp(textureLod(past, before, 0.0), mean - deviation, mean + deviation), 0.9);
    }
}
