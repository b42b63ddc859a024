// Disocclusion.
#pragma once
#include "shared.glsl"

uniform sampler2D past_tracks;
uniform vec2 past_jitter;

// The doubt that a surface with this track is what the history shows at `before`.
//
// Depth alone cannot tell: a thin wire is there in one frame and missed in the next. So the motion must differ too.
float hidden_doubt(vec4 track, vec2 before) {
    vec4 was = fetch_in_frame(past_tracks, ivec2(floor(before * vec2(frame_size()) + past_jitter)));
    float was_behind = smoothstep(0.0, DEPTH_GAP, 1.0 - was.z / max(track.z, 1e-6));
    float jump = dot(was.xy - track.xy, was.xy - track.xy);
    return jump * (JUMP_DOUBT + HIDDEN_DOUBT * was_behind);
}
