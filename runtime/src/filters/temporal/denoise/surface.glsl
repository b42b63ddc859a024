// Whether two pixels show the same surface.
#pragma once
#include <uniformly/reproject.glsl>

// The plane that a pixel shows. At an offset in pixels, its view depth is `dot(above, o) / dot(below, o)`, where `o` is
// (offset, 1). That holds for every projection, since a plane's values in a depth buffer are linear.
struct Plane { vec3 normal; vec3 above; vec3 below; };

// The surface of a pixel that is passed through. It is so unlike any other that its light reaches none of them.
const vec4 NO_SURFACE = vec4(vec3(32.0), 1.0);

float squared(vec4 value) {
    return dot(value, value);
}

// The gentler of the slopes on either side, as the other may cross an edge. A wire has an edge on both, and gets none.
float depth_slope(ivec2 pixel, ivec2 axis) {
    float depth = depth_at(pixel), before = depth - depth_at(pixel - axis), after = depth_at(pixel + axis) - depth;
    if (any(lessThan(pixel - axis, ivec2(0)))) return after;
    if (any(greaterThanEqual(pixel + axis, frame_size()))) return before;
    return sign(before) != sign(after) ? 0.0 : abs(before) < abs(after) ? before : after;
}

// `surface` is (normal, view depth).
Plane plane_at(ivec2 pixel, vec4 surface) {
    vec2 texel = 1.0 / vec2(frame_size());
    vec4 along_x = frame_depth_planes * vec4(texel.x, 0.0, depth_slope(pixel, ivec2(1, 0)), 0.0);
    vec4 along_y = frame_depth_planes * vec4(0.0, texel.y, depth_slope(pixel, ivec2(0, 1)), 0.0);
    vec4 centre = frame_depth_planes * vec4(sample_uv(pixel), depth_at(pixel), 1.0);
    vec4 slopes = vec4(along_x.x, along_y.x, along_x.w, along_y.w) / centre.w;
    if (surface.w >= FARTHEST || !is_finite(slopes)) slopes = vec4(0.0);
    return Plane(surface.xyz, vec3(slopes.xy, surface.w), vec3(slopes.zw, 1.0));
}

// How unlike a plane the surface at an offset from it is. Its weight is `exp(-unlikeness)`.
float unlikeness(Plane plane, ivec2 offset, vec4 surface) {
    vec3 at = vec3(offset, 1.0), turn = surface.xyz - plane.normal;
    float off_plane = (surface.w * dot(plane.below, at) - dot(plane.above, at)) / max(abs(plane.above.z), 1e-4);
    return min(15.0 * abs(off_plane) + 4.5 * dot(turn, turn), 1e4);
}
