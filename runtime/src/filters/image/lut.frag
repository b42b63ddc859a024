#include <uniforms>
#include <uniformly/per_pixel.glsl>
#include "channels.glsl"
#include "space.glsl"

// Finds the entry of a table at or below `rgb` along each axis. `fraction` is the way from there to the next entry.
ivec3 locate(vec3 rgb, TableShape shape, out vec3 fraction) {
    vec3 share = clamp((rgb - shape.domain_min) / (shape.domain_max - shape.domain_min), 0.0, 1.0);
    vec3 position = share * float(shape.size - 1);
    ivec3 below = clamp(ivec3(position), 0, shape.size - 2);
    fraction = position - vec3(below);
    return below;
}

// Reads one entry of each channel's curve. The curves are folded into rows, as they may be longer than a texture is wide.
vec3 curve_entries(ivec3 index) {
    int width = textureSize(curves, 0).x;
    ivec3 row = index / width, column = index - row * width;
    return vec3(
        texelFetch(curves, ivec3(column.r, row.r, 0), 0).r,
        texelFetch(curves, ivec3(column.g, row.g, 0), 0).g,
        texelFetch(curves, ivec3(column.b, row.b, 0), 0).b
    );
}

vec3 through_curves(vec3 rgb) {
    vec3 fraction;
    ivec3 below = locate(rgb, curves_shape, fraction);
    return mix(curve_entries(below), curve_entries(below + 1), fraction);
}

// Tetrahedral interpolation. The four corners lie on a path from the cell's lowest corner to its highest, which steps
// along one axis at a time, in the order of falling `fraction`.
vec3 through_lattice(vec3 rgb) {
    vec3 fraction;
    ivec3 corner = locate(rgb, lattice_shape, fraction);
    int r_over_g = int(fraction.r >= fraction.g);
    int g_over_b = int(fraction.g >= fraction.b);
    int r_over_b = int(fraction.r >= fraction.b);
    // The axis with the largest fraction has the rank 2, and the one with the smallest has 0.
    ivec3 rank = ivec3(r_over_g + r_over_b, 1 - r_over_g + g_over_b, 2 - r_over_b - g_over_b);
    ivec3 after_one_step = rank >> 1, after_two_steps = min(rank, 1);

    float largest = max_channel(fraction), smallest = min_channel(fraction);
    float middle = fraction.r + fraction.g + fraction.b - largest - smallest;
    return (1.0 - largest) * texelFetch(lattice, corner, 0).rgb
        + (largest - middle) * texelFetch(lattice, corner + after_one_step, 0).rgb
        + (middle - smallest) * texelFetch(lattice, corner + after_two_steps, 0).rgb
        + smallest * texelFetch(lattice, corner + 1, 0).rgb;
}

vec4 filter_color(vec4 color) {
    color = to_space(space, color);
    vec3 graded = color.rgb;
    if (curves_shape.size > 0) graded = through_curves(graded);
    if (lattice_shape.size > 0) graded = through_lattice(graded);
    color.rgb = mix(color.rgb, graded, amount);
    return from_space(space, color);
}
