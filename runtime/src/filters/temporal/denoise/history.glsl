// A history is three textures of half floats.
#pragma once

// The mean light, and alpha.
uniform sampler2D past_light;
// `Statistics`, in order. A deviation is kept, since a variance would not fit.
uniform sampler2D past_statistics;
// (normal, view depth)
uniform sampler2D past_surfaces;

struct Statistics {
    // The standard deviation of one sample.
    float noise;
    // How many samples the mean is worth.
    float count;
    // How much brighter than the mean the last few samples were.
    float trend;
    // The same over more frames and a far wider area, which shows a slow fade.
    float drift;
};

Statistics statistics_at(ivec2 pixel) {
    vec4 texel = texelFetch(past_statistics, pixel, 0);
    return Statistics(texel.x, texel.y, texel.z, texel.w);
}
