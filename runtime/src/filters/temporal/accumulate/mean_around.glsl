#pragma once

// The mean of four linear reads, each `reach` away along a diagonal.
vec4 mean_around(sampler2D source, vec2 uv, vec2 reach) {
    vec2 mirrored = vec2(reach.x, -reach.y);
    return 0.25 * (textureLod(source, uv - reach, 0.0) + textureLod(source, uv + reach, 0.0)
                 + textureLod(source, uv - mirrored, 0.0) + textureLod(source, uv + mirrored, 0.0));
}
