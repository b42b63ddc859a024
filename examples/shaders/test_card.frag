// Hills under the sun or the moon: the picture that stands in for a photo.
uniform bool night;
uniform float ratio;

in vec2 uv;
out vec4 color;

// Returns how much of this pixel a shape covers, given the signed distance to its edge, which is negative inside.
float coverage(float distance) {
    return clamp(0.5 - distance / fwidth(distance), 0.0, 1.0);
}

void main() {
    vec2 position = vec2(uv.x * ratio, uv.y);
    vec3 horizon = night ? vec3(0.30, 0.42, 0.66) : vec3(0.99, 0.80, 0.52);
    vec3 zenith = night ? vec3(0.03, 0.05, 0.18) : vec3(0.85, 0.36, 0.38);
    vec3 ground = night ? vec3(0.02, 0.09, 0.13) : vec3(0.24, 0.09, 0.22);
    vec3 paint = mix(horizon, zenith, smoothstep(0.35, 1.0, uv.y));

    vec2 centre = night ? vec2(0.27 * ratio, 0.76) : vec2(0.68 * ratio, 0.64);
    float disc = coverage(distance(position, centre) - 0.13);
    float moon_shadow = night ? coverage(distance(position, centre + vec2(0.06, 0.03)) - 0.115) : 0.0;
    paint = mix(paint, vec3(0.98, 0.96, 0.86), disc * (1.0 - moon_shadow));

    for (float ridge = 1.0; ridge <= 4.0; ridge++) {
        float x = position.x * (5.0 - 0.7 * ridge) + ridge * (night ? 4.3 : 1.9);
        float height = 0.62 - 0.12 * ridge + 0.05 * sin(x) + 0.02 * sin(2.7 * x + ridge);
        paint = mix(paint, mix(horizon, ground, ridge / 4.0), coverage(position.y - height));
    }
    color = vec4(paint, 1.0);
}
