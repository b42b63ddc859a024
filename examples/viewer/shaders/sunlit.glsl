// `Cascades`: reads the shadow maps, which lie two by two in one texture.
uniform sampler2DShadow shadow_maps;
uniform mat4 cascades[4];
// The side of each one's texel, in the world.
uniform vec4 cascade_texels;
uniform float shadow_softness, shadow_bias;
uniform bool tints_cascades;

// The share of the sun that reaches a point, from the finest cascade that holds it.
vec3 sunlit(vec3 position, vec3 normal, float n_l) {
    float texel = 1.0 / float(textureSize(shadow_maps, 0).x);
    // The filter's outer taps must not fall on the surface itself, which a low sun makes steep.
    float lift = shadow_bias * (0.5 + (1.0 + shadow_softness) * sqrt(max(1.0 - n_l * n_l, 0.0)));
    for (int index = 0; index < 4; index++) {
        vec3 place = (cascades[index] * vec4(position + normal * lift * cascade_texels[index], 1.0)).xyz;
        if (max(abs(place.x), abs(place.y)) > 1.0 - 4.0 * texel * (1.0 + shadow_softness)) continue;
        vec2 centre = 0.25 * (place.xy + 1.0) + 0.5 * vec2(index & 1, index >> 1);
        float lit = 0.0, depth = min(0.5 * place.z + 0.5, 1.0);
        for (int tap = 0; tap < 9; tap++) {
            vec2 offset = vec2(tap % 3 - 1, tap / 3 - 1) * shadow_softness * texel;
            lit += textureLod(shadow_maps, vec3(centre + offset, depth), 0.0) / 9.0;
        }
        return lit * max(vec3(index % 3 == 0, index % 2 == 1, index == 2), float(!tints_cascades));
    }
    return vec3(1.0);
}
