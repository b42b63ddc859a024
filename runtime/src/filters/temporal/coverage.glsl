// In a transparent frame, colours are multiplied by their alpha before they are mixed, and divided by it afterwards.
#pragma once

vec4 premultiplied(vec4 color) {
    float coverage = clamp(color.a, 0.0, 1.0);
    return vec4(color.rgb * coverage, coverage);
}

// Under a coverage that 8 bits round to 0, colour fades to black, since dividing would only enlarge its error.
vec4 unpremultiplied(vec4 color) {
    return vec4(color.rgb / max(color.a, 1e-3), clamp(color.a, 0.0, 1.0));
}
