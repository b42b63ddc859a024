// Reads a picture that keeps its shape, and covers only a part of the result.
#pragma once
#include "bilinear.glsl"

// The most samples along each side of a pixel. A picture that shrinks further than this has texels that none reads.
const float MOST_SAMPLES = 16.0;

// The colour of `image` at this pixel, with straight alpha. `Blend` explains the other parameters.
vec4 read_placed(sampler2D image, float size, vec2 anchor, float margin) {
    vec2 frame = vec2(size_of_source());
    vec2 texels = vec2(textureSize(image, 0));
    float border = floor(margin * min(frame.x, frame.y) + 0.5);
    vec2 room = frame - 2.0 * border;
    vec2 scales = size * room / texels;
    // The rectangle lies on whole pixels, so that its edges are sharp, and a picture at its own size is copied.
    vec2 extent = max(floor(texels * min(scales.x, scales.y) + 0.5), 1.0);
    vec2 pixel = uv * frame - border - floor(anchor * (room - extent) + 0.5);
    bool is_inside = all(greaterThanEqual(pixel, vec2(0.0))) && all(lessThan(pixel, extent));

    // A pixel is the mean of a grid of samples, with one for each texel that it covers.
    vec2 stride = texels / extent;
    ivec2 grid = ivec2(clamp(ceil(stride - 1e-3), 1.0, MOST_SAMPLES));
    int samples = is_inside ? grid.x * grid.y : 0;
    vec4 sum = vec4(0.0);
    for (int index = 0; index < samples; index++) {
        vec2 offset = (vec2(index % grid.x, index / grid.x) + 0.5) / vec2(grid) - 0.5;
        sum += premultiplied_at(image, (pixel + offset) * stride);
    }
    return unpremultiplied(sum / float(grid.x * grid.y));
}
