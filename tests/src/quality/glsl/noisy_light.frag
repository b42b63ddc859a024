// Lights what each pixel's centre sees by shadow rays: to a sun that is a disc, and to the sky.
#include <uniforms>
#include "shapes.glsl"
#include "patterns.glsl"
#if SCENE == 0
#include "yard.glsl"
#elif SCENE == 1
#include "hall.glsl"
#else
#include "pier.glsl"
#endif

in vec2 uv;
out vec4 color;

// In radians.
const float SUN_RADIUS = 0.05;

uint scramble(uint bits) {
    bits = (bits ^ (bits >> 16)) * 0x9e3779b1u;
    bits = (bits ^ (bits >> 15)) * 0x85ebca77u;
    return bits ^ (bits >> 16);
}

float random(inout uint state) {
    state = scramble(state + 0x6d2b79f5u);
    return float(state >> 8) / 16777216.0;
}

Hit trace(Ray ray) {
    Hit hit = Hit(1e6, vec3(0.0), SKY);
    scenery(ray, hit);
    moving_object(Ray(ray.origin - now.object, ray.direction), hit);
    return hit;
}

// A direction about `axis`, over a point of a disc. With a radius of 1 they fall as light on a matt surface does.
vec3 scatter(vec3 axis, float radius, vec2 square) {
    vec3 side = normalize(cross(axis, abs(axis.y) < 0.9 ? vec3(0, 1, 0) : vec3(1, 0, 0)));
    vec2 disc = radius * sqrt(square.x) * vec2(cos(2.0 * PI * square.y), sin(2.0 * PI * square.y));
    return disc.x * side + disc.y * cross(axis, side) + sqrt(max(1.0 - dot(disc, disc), 0.0)) * axis;
}

vec3 light_along_a_ray(vec3 point, vec3 normal, bool from_sun, vec2 square) {
    vec3 direction = from_sun ? scatter(now.sun, SUN_RADIUS, square) : scatter(normal, 1.0, square);
    if (trace(Ray(point, direction)).material != SKY) return vec3(0.0);
    return from_sun ? max(dot(normal, direction), 0.0) * now.sunlight : AMBIENT;
}

void main() {
    ivec2 pixel = ivec2(gl_FragCoord.xy);
    Ray ray = Ray(now.eye, normalize(now.rays * vec3(2.0 * gl_FragCoord.xy / vec2(textureSize(plain, 0)) - 1.0, 1.0)));
    Hit hit = trace(ray);
    sphere(ray, hit, now.lamp, 0.035, LAMP);
    color = texelFetch(plain, pixel, 0);
    if (hit.material == SKY || hit.material == LAMP) return;

    vec3 point = ray.origin + hit.distance * ray.direction + 0.003 * hit.normal, light = vec3(0.0);
    uint state = scramble(scramble(seed) + uint(pixel.y * 8192 + pixel.x));
    bool sun_first = random(state) < 0.5;
    vec4 shift = vec4(random(state), random(state), random(state), random(state));
    // The rays go to the two lights in turn. Those of one light form a lattice, shifted at random, so there is no bias.
    for (int index = 0; index < rays; index++) {
        bool from_sun = sun_first == (index % 2 == 0);
        vec2 lattice = float(index / 2) * vec2(2.0 / float(rays), 0.618034);
        light += light_along_a_ray(point, hit.normal, from_sun, fract(lattice + (from_sun ? shift.xy : shift.zw)));
    }
    color.rgb = texelFetch(albedo, pixel, 0).rgb * light * 2.0 / float(rays);
}
