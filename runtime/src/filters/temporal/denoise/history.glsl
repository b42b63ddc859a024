// A history is three textures of half floats.
#pragma once

// The mean light, and alpha.
uniform sampler2D past_light;
// `Statistics`, in order. Deviations are kept, since a variance would not fit.
uniform sampler2D past_statistics;
// (normal, view depth)
uniform sampler2D past_surfaces;

struct Statistics {
    // The standard deviation of the mean light.
    float error;
    // The standard deviation of one sample.
    float noise;
    // How many samples the mean is worth.
    float count;
    // How much brighter than the mean the last few samples were.
    float trend;
};

Statistics unpack_statistics(vec4 texel) {
    return Statistics(texel.x, texel.y, texel.z, texel.w);
}
