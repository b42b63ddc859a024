#pragma once
#include <uniformly/reproject.glsl>

// `fetch_clamped` for a texture that has the frame's size. Reads of several such textures share their arithmetic, and
// ask for one size.
vec4 fetch_in_frame(sampler2D source, ivec2 pixel) {
    return texelFetch(source, clamp(pixel, ivec2(0), frame_size() - 1), 0);
}
