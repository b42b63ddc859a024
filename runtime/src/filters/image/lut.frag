#include <uniforms>
#include "picture.glsl"
#include "space.glsl"

// The entry before `rgb` along each axis, and how far it is from there to the next.
ivec3 locate(vec3 rgb, Domain domain, out vec3 past) {
    vec3 at = clamp((rgb - domain.least) / (domain.most - domain.least), 0.0, 1.0) * float(domain.side - 1);
    ivec3 before = clamp(ivec3(at), 0, domain.side - 2);
    past = at - vec3(before);
    return before;
}

// The curves are folded into rows, since they may be longer than a texture is wide.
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
    vec3 past;
    ivec3 before = locate(rgb, curves_domain, past);
    return mix(curve_entries(before), curve_entries(before + 1), past);
}

// Tetrahedral: from the cell's first corner to its last, one axis at a time, the one most advanced first.
vec3 through_cube(vec3 rgb) {
    vec3 past;
    ivec3 corner = locate(rgb, cube_domain, past);
    int rg = int(past.r >= past.g), gb = int(past.g >= past.b), rb = int(past.r >= past.b);
    ivec3 rank = ivec3(rg + rb, 1 - rg + gb, 2 - rb - gb);
    float most = largest(past), least = smallest(past), middle = past.r + past.g + past.b - most - least;
    return (1.0 - most) * texelFetch(cube, corner, 0).rgb
        + (most - middle) * texelFetch(cube, corner + (rank >> 1), 0).rgb
        + (middle - least) * texelFetch(cube, corner + min(rank, 1), 0).rgb
        + least * texelFetch(cube, corner + 1, 0).rgb;
}

void main() {
    color = enter(space, picture(source));
    vec3 graded = color.rgb;
    if (curves_domain.side > 0) graded = through_curves(graded);
    if (cube_domain.side > 0) graded = through_cube(graded);
    color.rgb = mix(color.rgb, graded, amount);
    color = leave(space, color);
}
