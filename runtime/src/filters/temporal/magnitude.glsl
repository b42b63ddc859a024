#pragma once

// The largest of a colour's channels, whatever its sign.
float magnitude(vec3 color) {
    return max(abs(color.r), max(abs(color.g), abs(color.b)));
}
