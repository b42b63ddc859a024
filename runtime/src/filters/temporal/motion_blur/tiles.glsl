// A tile holds the two streaks that differ most, in xy and zw: as a rule, those of an object and of its background.
#pragma once

const int TILE = 16;

// The two of three streaks that lie farthest apart.
vec4 widen(vec4 pair, vec2 streak) {
    float to_first = distance(streak, pair.xy), to_second = distance(streak, pair.zw);
    if (max(to_first, to_second) <= distance(pair.xy, pair.zw)) return pair;
    return vec4(to_first > to_second ? pair.xy : pair.zw, streak);
}
