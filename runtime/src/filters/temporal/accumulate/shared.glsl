// What `gather`, `track` and `resolve` all read.
#pragma once
#include <uniformly/reproject.glsl>
#include "tuning.glsl"

uniform sampler2D color;
// The one texel that `meter` wrote.
uniform sampler2D metered;
// The history's size, and the last frame's colour and `State` of it.
uniform vec2 size;
uniform sampler2D past;
uniform sampler2D past_state;
// This frame's pre-exposure over the last one's.
uniform float exposure_change;

// What a texel of the history knows besides its colour.
struct State {
    // How many samples it is worth.
    float count;
    // The largest gap of late between a sample and it.
    float spike;
    // The gap that keeps recurring, which is therefore aliasing. It is large on edges and wires.
    float swing;
    // The share of its count that the frame took away.
    float rejected;
};

State state_at(vec2 uv) {
    vec4 texel = textureLod(past_state, uv, 0.0);
    return State(texel.x, texel.y * exposure_change, texel.z * exposure_change, texel.w);
}

// A colour of the last frame, at this frame's exposure.
vec4 exposed(vec4 past_color) {
    return vec4(past_color.rgb * exposure_change, past_color.a);
}

// About the level that the screen will show as white. It has a floor, since a picture may have been black so far.
float white() {
    return max(texelFetch(metered, ivec2(0), 0).r, 1e-6);
}

// What differences from a colour are relative to. It has a floor, since the eye cannot tell dark colours apart.
vec4 level_of(vec4 color) {
    return abs(color) + DARK * vec4(vec3(white()), 1.0);
}

float peak(vec4 color) {
    return max(color.r, max(color.g, color.b));
}

// The largest difference of any channel, in units of colour. Alpha does not scale with the exposure.
float gap(vec4 a, vec4 b) {
    vec4 difference = abs(a - b);
    return max(peak(difference), difference.a * white());
}

float square(float value) {
    return value * value;
}

// The part of the motion that the whole picture shares when the camera turns, in uv.
vec2 sky_motion(vec2 uv) {
    return camera_motion(uv, frame_convention.reversed ? 0.0 : 1.0);
}
