// The extremes of a colour.
#pragma once

float max_channel(vec3 rgb) {
    return max(rgb.r, max(rgb.g, rgb.b));
}

float min_channel(vec3 rgb) {
    return min(rgb.r, min(rgb.g, rgb.b));
}
