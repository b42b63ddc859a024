// A pixel's streak is how far it moves in half of the exposure, in pixels.
#include <uniformly/reproject.glsl>

uniform float shutter_angle;
uniform float max_length;
uniform uint max_samples;

// (streak, view depth, 0)
out vec4 result;

// Linear interpolation blurs too. This is the streak that, with it, has the variance of the true one.
vec2 less_interpolation(vec2 streak) {
    vec2 square = streak * streak;
    return sign(streak) * mix(sqrt(max(square - 0.5, 0.0)), square / 1.5, lessThan(square, vec2(1.5)));
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    vec2 size = vec2(frame_size()), motion = motion_at(pixel);
    // A motion of two whole pictures stands for one that is not known.
    bool is_known = frame_has_past && motion != vec2(2.0);
    vec2 streak = is_known ? clamp(motion, -HALF_MAX, HALF_MAX) * size * shutter_angle / 720.0 : vec2(0.0);
    streak *= min(1.0, 0.5 * max_length * size.y / max(length(streak), 1e-6));
    float depth = finite_or(vec4(view_depth(sample_uv(pixel), depth_at(pixel))), vec4(FARTHEST)).x;
    result = vec4(less_interpolation(streak), depth, 0.0);
}
