#include <uniformly/reproject.glsl>

uniform float feedback;
uniform float clip;
uniform sampler2D color;
uniform sampler2D past;

in vec2 uv;
out vec4 result;

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec4 sum = vec4(0.0), squares = vec4(0.0);
    float count = 0.0;
    for (int y = -1; y <= 1; y++) {
        for (int x = -1; x <= 1; x++) {
            vec4 neighbour = fetch_clamped(color, pixel + ivec2(x, y));
            count += float(is_finite(neighbour));
            neighbour = finite_or(neighbour, vec4(0.0));
            sum += neighbour;
            squares += neighbour * neighbour;
        }
    }
    vec4 mean = sum / max(count, 1.0);
    vec4 spread = clip * sqrt(max(squares / max(count, 1.0) - mean * mean, 0.0));

    result = finite_or(texelFetch(color, pixel, 0), mean);
    vec2 before = uv - motion_at(nearest_in_3x3(pixel));
    if (frame_has_past && in_view(before)) {
        vec4 kept = clamp(sample_catmull_rom(past, before), min(mean - spread, result), max(mean + spread, result));
        result = mix(result, kept, feedback);
    }
}
