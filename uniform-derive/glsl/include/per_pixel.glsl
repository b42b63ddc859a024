// Makes a fragment stage of the function `filter_color`, which the including file defines. `source` must be declared first.
//
// A chain that joins the function with others defines the macro below, and supplies the rest once for all of them.
#pragma once

vec4 filter_color(vec4 color);

#ifndef UNIFORMLY_JOINED
#include <uniformly/picture.glsl>

out vec4 filtered_color;

ivec2 size_of_source() {
    return textureSize(source, 0);
}

void main() {
    filtered_color = filter_color(read_picture(source));
}
#endif
