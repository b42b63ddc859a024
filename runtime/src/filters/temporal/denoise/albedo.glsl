#pragma once
#include <uniformly/reproject.glsl>

uniform sampler2D albedo;
uniform bool has_albedo;

// What a pixel's light is multiplied by to give its colour. It is never 0, so a highlight on black survives division.
vec4 reflectance_at(ivec2 pixel) {
    if (!has_albedo || is_sky(depth_at(pixel))) return vec4(1.0);
    return vec4(max(finite_or(texelFetch(albedo, pixel, 0), vec4(1.0)).rgb, 0.01), 1.0);
}
