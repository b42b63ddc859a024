// Draws the sky as an equirectangular panorama: either the user's photo, or a gradient with a glow around the sun.
#include <uniforms>
#include "panorama.glsl"
#include "surface.glsl"

in vec2 uv;
out vec4 color;

vec3 built_in(vec3 direction) {
    vec3 air = mix(colors.zenith, colors.horizon, exp(-5.0 * max(direction.y, 0.0)));
    vec3 land = mix(colors.ground, colors.horizon, exp(16.0 * min(direction.y, 0.0)));
    float to_sun = dot(direction, sun_direction) - 1.0;
    vec3 glow = sun_light * (0.05 * exp(3.0 * to_sun) + 0.25 * exp(40.0 * to_sun));
    return (direction.y > 0.0 ? air : land) + glow * smoothstep(-0.2, 0.05, direction.y);
}

void main() {
    vec3 light = has_photo ? texture(photo, uv).rgb : built_in(from_panorama(uv));
    color = vec4(clamp(light, 0.0, BRIGHTEST), 1.0);
}
