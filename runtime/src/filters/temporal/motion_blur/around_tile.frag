// The streaks that can reach a tile.
#include "tiles.glsl"

uniform sampler2D tiles;
// How many tiles the longest streak crosses.
uniform int reach;

out vec4 pair;

void main() {
    ivec2 tile = ivec2(gl_FragCoord.xy);
    ivec2 first = max(tile - reach, 0), last = min(tile + reach, textureSize(tiles, 0) - 1);
    pair = texelFetch(tiles, tile, 0);
    vec2 own = max(abs(pair.xy), abs(pair.zw));
    for (int y = first.y; y <= last.y; y++) {
        for (int x = first.x; x <= last.x; x++) {
            vec4 other = texelFetch(tiles, ivec2(x, y), 0);
            vec2 gap = vec2((abs(ivec2(x, y) - tile) - 1) * TILE);
            // This tile's own streaks count too: they must not pick up a still thing that they pass behind.
            if (all(greaterThanEqual(max(abs(other.xy), own), gap))) pair = widen(pair, other.xy);
            if (all(greaterThanEqual(max(abs(other.zw), own), gap))) pair = widen(pair, other.zw);
        }
    }
}
