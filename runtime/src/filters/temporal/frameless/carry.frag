// This frame's depth is not known where nothing is shaded, so each pixel searches the last picture for the point that
// lands on it.
#include <uniformly/reproject.glsl>
#include "points.glsl"

// `camera_change`, but from the last frame to this one.
uniform mat4 forward_change;
uniform sampler2D colors;
uniform sampler2D points;

layout(location = 0) out vec4 color;
layout(location = 1) out vec4 point;

// Points that were shaded in different frames leave gaps of up to a pixel between them. A wider gap is a hole.
const float WIDEST_MISS = 1.0;
// Surfaces that slide past each other by more pixels a frame than this are not mixed: one would trail behind the other.
const float MOST_SLIP = 0.02;
const float LOST = 1e6;

struct Landing {
    // The pixel that held the point, its nearness there, and how far it moved, in pixels.
    vec2 from;
    float old_nearness;
    vec2 motion;
    // The point as this pixel would hold it, and its distance from the centre along the worse axis.
    vec4 point;
    float miss;
};

Landing land(vec2 from) {
    vec2 size = vec2(frame_size());
    from = floor(clamp(from, vec2(0.0), size - 0.5)) + 0.5;
    vec4 old = texelFetch(points, ivec2(from), 0);
    vec3 at = vec3((from + old.xy) / size, depth_of(old));
    vec4 change = forward_change * vec4(at, 1.0);
    vec3 moved = (change.xyz - at * change.w) / (1.0 + change.w);
    vec2 motion = moved.xy * size, offset = from - gl_FragCoord.xy + old.xy + motion;
    vec4 moved_point = vec4(offset, old.z + nearness_change(moved.z), 1.0);
    bool is_sound = old.w != 0.0 && change.w > -1.0 && finite_or(moved_point, vec4(0.0)) == moved_point;
    if (!is_sound) return Landing(from, 0.0, vec2(0.0), vec4(0.0), LOST);
    return Landing(from, old.z, motion, moved_point, max(abs(offset.x), abs(offset.y)));
}

// Neighbours move alike, so the point that is wanted lies as far from this one as this one missed by.
Landing correct(Landing guess) {
    return land(guess.from - guess.point.xy);
}

// How much further a point here moves for each unit of nearness, in pixels.
vec2 parallax_here() {
    return (forward_change[2].xy * vec2(frame_size()) - gl_FragCoord.xy * forward_change[2].w) / nearness_change(1.0);
}

// Something nearer may slide over `behind`. It can come from one direction only, and as far as its nearness takes it.
vec2 find_cover(Landing behind, vec2 parallax) {
    float speed = max(length(parallax), 1e-20), nearest = behind.old_nearness;
    vec2 cover = behind.from;
    for (int probe = 0; probe < 5; probe++) {
        float reach = float(1 << probe);
        vec2 from = behind.from - parallax / speed * reach;
        float nearness = fetch_clamped(points, ivec2(from)).z;
        if (nearness > nearest && (nearness - behind.old_nearness) * speed >= max(0.5 * (reach - 1.0), MOST_SLIP)) {
            nearest = nearness;
            cover = from;
        }
    }
    return cover;
}

void main() {
    Landing best = land(gl_FragCoord.xy);
    for (int attempt = 0; attempt < 2 && best.miss > 0.5; attempt++) {
        Landing next = correct(best);
        // The first correction may cross to another surface, and so miss by more before the second finds the point.
        if (next.miss < (attempt == 0 ? LOST : best.miss)) best = next;
    }

    vec2 parallax = parallax_here(), from = find_cover(best, parallax);
    if (from != best.from) {
        Landing cover = land(from);
        if (cover.miss > 0.5) cover = correct(cover);
        bool is_in_front = cover.miss <= 0.5 && cover.point.z > best.point.z;
        if (is_in_front || best.miss > max(cover.miss, 0.5)) best = cover;
    }

    vec2 before = (gl_FragCoord.xy - best.motion) / vec2(frame_size());
    bool is_known = best.miss <= WIDEST_MISS && in_view(before);
    float slip = abs(textureLod(points, before, 0.0).z - best.old_nearness) * length(parallax);
    color = slip > MOST_SLIP ? texelFetch(colors, ivec2(best.from), 0) : sample_catmull_rom(colors, before);
    point = is_known ? best.point : vec4(0.0);
}
